import re

from django.apps.registry import Apps
from django.db import migrations

KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(PRIVATE KEY-----|\Z)\s*", re.DOTALL)


def drop_keys(apps: Apps, schema_editor: object) -> None:
    """A file that was pasted for its certificate may have held a private key too."""
    forwarders = apps.get_model("forwarding", "Forwarder").objects
    for pk, authority in list(forwarders.values_list("pk", "authority")):
        forwarders.filter(pk=pk).update(authority=KEY.sub("", authority).strip())


class Migration(migrations.Migration):
    dependencies = [("forwarding", "0001_initial")]

    operations = [migrations.RunPython(drop_keys, migrations.RunPython.noop)]
