from django.db import migrations, models

COLUMNS = (
    "verdict",
    "outcome",
    "severity",
    "rule",
    "person",
    "team",
    "device",
    "project_name",
    "tool",
    "server",
    "event",
    "mode",
    "review",
)


class Migration(migrations.Migration):
    dependencies = [("trail", "0009_audit_log")]

    operations = [
        *(migrations.RemoveIndex("action", f"action_by_{column}") for column in COLUMNS),
        migrations.AlterField("action", "happened_at", models.DateTimeField()),
        migrations.AddIndex(
            "action", models.Index(fields=["happened_at", "id"], name="action_by_time")
        ),
        *(
            migrations.AddIndex(
                "action",
                models.Index(fields=[column, "happened_at", "id"], name=f"action_by_{column}"),
            )
            for column in COLUMNS
        ),
    ]
