from django.apps.registry import Apps
from django.db import migrations, models

FORMATS = [
    ("evidence", "Evidence pack"),
    ("csv", "CSV of actions"),
    ("csv-entries", "CSV of entries"),
    ("jsonl", "JSON Lines"),
    ("ocsf", "OCSF 1.8"),
]


def rename_stored_csv(apps: Apps, schema_editor: object) -> None:
    """Until now, a CSV always held entries."""
    apps.get_model("exports", "Export").objects.filter(format="csv").update(format="csv-entries")


class Migration(migrations.Migration):
    dependencies = [("exports", "0001_initial")]

    operations = [
        migrations.RemoveField("export", "reached"),
        migrations.AddField("export", "percent", models.PositiveSmallIntegerField(default=0)),
        migrations.AlterField("export", "format", models.CharField(max_length=16, choices=FORMATS)),
        migrations.RunPython(rename_stored_csv, migrations.RunPython.noop),
    ]
