from urllib.parse import urlsplit

from django.apps.registry import Apps
from django.db import migrations, models

from dashboard.trail import keys

STATES = [
    ("waiting", "Waiting"),
    ("delivered", "Delivered"),
    ("partly delivered", "Partly"),
    ("refused", "Refused"),
    ("expired", "Expired"),
    ("cancelled", "Cancelled"),
]


def seal_addresses(apps: Apps, schema_editor: object) -> None:
    destinations = apps.get_model("alerts", "Destination").objects
    for pk, address in list(destinations.values_list("pk", "address")):
        host = urlsplit(address).hostname or ""
        destinations.filter(pk=pk).update(sealed=keys.seal(address), host=host)


class Migration(migrations.Migration):
    dependencies = [("alerts", "0004_device_identity")]

    operations = [
        migrations.AddField("destination", "sealed", models.TextField(blank=True)),
        migrations.AddField(
            "destination", "host", models.TextField(default=""), preserve_default=False
        ),
        migrations.AlterField("destination", "error", models.TextField(blank=True)),
        migrations.AlterField("message", "error", models.TextField(blank=True)),
        migrations.AddField("message", "deferred_at", models.DateTimeField(null=True)),
        migrations.AddField("message", "settled", models.JSONField(default=dict)),
        migrations.AlterField(
            "message", "state", models.CharField(max_length=16, choices=STATES, default="waiting")
        ),
        migrations.RunPython(seal_addresses),
        migrations.RemoveField("destination", "address"),
    ]
