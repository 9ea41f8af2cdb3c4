from django.apps.registry import Apps
from django.db import migrations, models


def forget_check_times(apps: Apps, schema_editor: object) -> None:
    """They were the times of reports, which repeated the findings of a check of any age."""
    apps.get_model("devices", "Device").objects.update(checked_at=None)


class Migration(migrations.Migration):
    dependencies = [("devices", "0003_fleet")]

    operations = [
        migrations.AddField("device", "unverified", models.JSONField(default=list)),
        migrations.AddField("device", "verified_at", models.DateTimeField(null=True)),
        migrations.RunPython(forget_check_times, migrations.RunPython.noop),
    ]
