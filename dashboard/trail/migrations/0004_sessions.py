from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("trail", "0003_rulings"),
    ]

    operations = [
        migrations.RenameField(
            model_name="action",
            old_name="ruling",
            new_name="remark",
        ),
        migrations.AddField(
            model_name="action",
            name="files",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="action",
            name="session",
            field=models.CharField(db_index=True, default="", max_length=32),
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
                ],
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="action",
            name="outcome",
            field=models.CharField(
                choices=[
                    ("ran", "Ran"),
                    ("failed", "Failed"),
                    ("refused", "Refused"),
                    ("skipped", "Skipped"),
                    ("unknown", "Unknown"),
                ],
                max_length=8,
            ),
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                ("key", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("person", models.CharField(max_length=254)),
                ("device", models.CharField(max_length=100)),
                ("project", models.TextField()),
                ("started_at", models.DateTimeField()),
                ("last_at", models.DateTimeField()),
                ("has_figures", models.BooleanField(default=False)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["person", "started_at"], name="session_by_person")
                ],
            },
        ),
    ]
