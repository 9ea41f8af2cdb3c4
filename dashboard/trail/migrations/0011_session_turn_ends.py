from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("trail", "0010_actions_by_time"),
    ]

    operations = [
        migrations.AddField(
            model_name="firsttouch",
            name="is_certain",
            field=models.BooleanField(db_default=True, default=True),
        ),
        migrations.AddField(
            model_name="session",
            name="named_files",
            field=models.BigIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="session",
            name="turn_ended_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AlterField(
            model_name="action",
            name="review",
            field=models.CharField(
                blank=True,
                choices=[
                    ("false", "False positive"),
                    ("true", "True positive"),
                    ("approved", "Approved when asked"),
                    ("excepted", "Allowed by an exception"),
                ],
                max_length=8,
            ),
        ),
    ]
