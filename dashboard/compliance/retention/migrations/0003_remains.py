from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("retention", "0002_wiping"),
    ]

    operations = [
        migrations.AddField(
            model_name="erasure",
            name="checked_to",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="erasure",
            name="finished_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="erasure",
            name="last_in_header",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="erasure",
            name="policies",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="erasure",
            name="remains",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="erasure",
            name="searched_to",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="erasure",
            name="state",
            field=models.CharField(
                choices=[
                    ("searching", "Searching"),
                    ("previewed", "Not erased yet"),
                    ("erasing", "Erasing"),
                    ("wiping", "Clearing the database file"),
                    ("remains", "Action needed"),
                    ("done", "Erased"),
                ],
                db_index=True,
                default="searching",
                max_length=9,
            ),
        ),
    ]
