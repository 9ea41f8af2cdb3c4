from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def rename_stored_csv(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """Until now, a CSV always held entries."""
    apps.get_model("exports", "Export").objects.filter(format="csv").update(format="csv-entries")


class Migration(migrations.Migration):
    dependencies = [("exports", "0001_initial")]

    operations = [
        migrations.RemoveField(model_name="export", name="reached"),
        migrations.AddField(
            model_name="export", name="percent", field=models.PositiveSmallIntegerField(default=0)
        ),
        migrations.AlterField(
            model_name="export",
            name="format",
            field=models.CharField(
                choices=[
                    ("evidence", "Evidence pack"),
                    ("csv", "CSV of actions"),
                    ("csv-entries", "CSV of entries"),
                    ("jsonl", "JSON Lines"),
                    ("ocsf", "OCSF 1.8"),
                ],
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="export",
            name="state",
            field=models.CharField(
                choices=[
                    ("waiting", "Waiting"),
                    ("running", "Running"),
                    ("ready", "Ready"),
                    ("failed", "Failed"),
                    ("cancelled", "Cancelled"),
                    ("deleted", "Deleted"),
                    ("expired", "Expired"),
                    ("erased", "Deleted by an erasure"),
                    ("pruned", "Deleted by retention"),
                ],
                db_index=True,
                default="waiting",
                max_length=9,
            ),
        ),
        migrations.RunPython(rename_stored_csv, migrations.RunPython.noop),
    ]
