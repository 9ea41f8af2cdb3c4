import json
from hashlib import sha256

from django.apps.registry import Apps
from django.db import migrations, models


def identify_devices(apps: Apps, schema_editor: object) -> None:
    """Find each alert's device from its entry in the trail, or else from its name and time."""
    Alert, Device = apps.get_model("alerts", "Alert"), apps.get_model("devices", "Device")
    Entry = apps.get_model("trail", "Entry")
    for alert in Alert.objects.exclude(action="").iterator():
        if entry := Entry.objects.filter(actions__key=alert.action).only("header").first():
            device_id = json.loads(bytes(entry.header))["device"]
        else:
            named = Device.objects.filter(person__email=alert.person, name=alert.device)
            named = named.order_by("enrolled_at")
            device = named.filter(enrolled_at__lte=alert.last_at).last() or named.first()
            device_id = device.id.hex if device else ""
        if not device_id:
            continue
        fields = {"device_id": device_id}
        if alert.cause in ("tampering", "ran", "pipeline"):  # So that its repeats still join it.
            parts = (alert.cause, f"{device_id} {alert.title}")
            fields["group"] = sha256(ascii(parts).encode()).hexdigest()[:32]
        Alert.objects.filter(pk=alert.pk).update(**fields)


class Migration(migrations.Migration):
    dependencies = [
        ("alerts", "0003_tampering"),
        ("devices", "0003_fleet"),
        ("trail", "0007_retention"),
    ]

    operations = [
        migrations.AddField("alert", "device_id", models.UUIDField(null=True)),
        migrations.RunPython(identify_devices, migrations.RunPython.noop),
    ]
