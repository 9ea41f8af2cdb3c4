from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("trail", "0008_session_totals")]

    operations = [
        migrations.AddField("change", "at", models.BigIntegerField(db_default=0)),
        migrations.AddField("change", "place", models.BigIntegerField(db_default=0)),
        migrations.AddField("change", "search_text", models.TextField(null=True)),
        migrations.AddIndex("change", models.Index(fields=["at", "place"], name="change_by_time")),
        migrations.AddIndex(
            "change",
            models.Index(
                condition=models.Q(("search_text", None)), fields=["entry"], name="change_unindexed"
            ),
        ),
    ]
