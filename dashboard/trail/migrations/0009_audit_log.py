from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("trail", "0008_session_totals"),
    ]

    operations = [
        migrations.AddField(
            model_name="change",
            name="at",
            field=models.BigIntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name="change",
            name="place",
            field=models.BigIntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name="change",
            name="search_text",
            field=models.TextField(null=True),
        ),
        migrations.AddIndex(
            model_name="change",
            index=models.Index(fields=["at", "place"], name="change_by_time"),
        ),
        migrations.AddIndex(
            model_name="change",
            index=models.Index(
                condition=models.Q(("search_text", None)), fields=["entry"], name="change_unindexed"
            ),
        ),
    ]
