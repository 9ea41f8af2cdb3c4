from contextlib import suppress

from django.apps.registry import Apps
from django.db import OperationalError, migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from dashboard.trail import wiping


def wipe(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Rows that were changed or deleted stay in the database's files until those are rewritten."""
    changes = apps.get_model("trail", "Change").objects
    if not (
        apps.get_model("alerts", "Destination").objects.exists()
        or apps.get_model("forwarding", "Forwarder").objects.exists()
        or changes.filter(kind__in=("destination.removed", "forwarder.removed")).exists()
    ):
        return
    if schema_editor.connection.vendor == "postgresql":
        for table in ("alerts_destination", "forwarding_forwarder"):
            schema_editor.execute(f"VACUUM FULL {table}")
        return
    wiping.request()
    # If this fails, the server still starts, and a worker does it later.
    with suppress(wiping.NoRoom, OperationalError):
        wiping.wipe_free_space()


class Migration(migrations.Migration):
    atomic = False  # VACUUM cannot run in a transaction.

    dependencies = [
        ("alerts", "0005_sealed_addresses"),
        ("forwarding", "0002_no_pasted_keys"),
        ("trail", "0007_retention"),
    ]

    operations = [migrations.RunPython(wipe, migrations.RunPython.noop)]
