from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("trail", "0005_console"),
    ]

    operations = [
        migrations.AddField(
            model_name="action",
            name="exception",
            field=models.CharField(default="", max_length=16),
        ),
        migrations.AddField(
            model_name="action",
            name="reference",
            field=models.CharField(default="", max_length=16),
        ),
        migrations.AlterField(
            model_name="action",
            name="kind",
            field=models.CharField(
                choices=[
                    ("tool", "Tool"),
                    ("prompt", "Prompt"),
                    ("settings", "Settings"),
                    ("stop", "Stop"),
                    ("loop", "Loop"),
                    ("task", "Task"),
                    ("figures", "Figures"),
                    ("unreadable", "Unreadable"),
                    ("gap", "Gap"),
                    ("finding", "Finding"),
                ],
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="action",
            name="review",
            field=models.CharField(
                blank=True,
                choices=[
                    ("false", "Marked false"),
                    ("true", "Marked true"),
                    ("approved", "Approved when asked"),
                    ("excepted", "Allowed by an exception"),
                ],
                max_length=8,
            ),
        ),
    ]
