from urllib.parse import urlsplit

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from dashboard.trail import keys


def seal_addresses(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    destinations = apps.get_model("alerts", "Destination").objects
    for pk, address in list(destinations.values_list("pk", "address")):
        host = urlsplit(address).hostname or ""
        destinations.filter(pk=pk).update(sealed=keys.seal(address), host=host)


class Migration(migrations.Migration):
    dependencies = [("alerts", "0004_device_identity")]

    operations = [
        *(
            migrations.AddField(
                "destination", name, models.TextField(default=""), preserve_default=False
            )
            for name in ("sealed", "host")
        ),
        migrations.AlterField("destination", "error", models.TextField(blank=True)),
        migrations.AlterField("message", "error", models.TextField(blank=True)),
        migrations.AddField("message", "deferred_at", models.DateTimeField(null=True)),
        migrations.AddField("message", "settled", models.JSONField(default=dict)),
        migrations.AlterField(
            "message",
            "state",
            models.CharField(
                choices=[
                    ("waiting", "Waiting"),
                    ("delivered", "Delivered"),
                    ("partly delivered", "Partly"),
                    ("refused", "Refused"),
                    ("expired", "Expired"),
                ],
                default="waiting",
                max_length=16,
            ),
        ),
        migrations.RunPython(seal_addresses),
        migrations.RemoveField("destination", "address"),
    ]
