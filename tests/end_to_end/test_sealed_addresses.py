"""The first release stored destinations' addresses as they were typed."""

import secrets
import shutil
from types import SimpleNamespace

import pytest

from tests.support import release
from tests.support.server import Server

# Builds of SQLite differ on whether they overwrite what is deleted. So many rows are deleted
# here that later writes cannot happen to cover them all.
FILL = """
from django.db import connection
from dashboard.alerts.models import Destination
from dashboard.forwarding.models import Forwarder

connection.cursor().execute("PRAGMA secure_delete = OFF")
secret = sys.stdin.read()
address = f"smtp://me:{secret}@mail.test.example/" + "x" * 1500
Destination.objects.bulk_create(
    Destination(name=str(number), kind="email", address=address) for number in range(1000)
)
Destination.objects.exclude(name="0").delete()
key = "-----{0} PRIVATE KEY-----".format
pasted = f"certificate {key('BEGIN')}{secret}{key('END')}"
Forwarder.objects.create(name="Splunk", kind="hec", cursor=0, authority=pasted)
"""
READ = """
from dashboard.alerts.models import Destination
from dashboard.compliance.forwarding.models import Forwarder

kept = Destination.objects.get()
print(kept.host, kept.address.rstrip("x"), Forwarder.objects.get().authority)
"""


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    folder, secret = tmp_path_factory.mktemp("first-release"), secrets.token_hex()
    server = release.old_server(folder, DATABASE_URL="")
    server.run("public-key")
    server.shell(FILL, secret)
    server.run("backup", "--output", folder / "backup.zip")
    assert files_with(secret, server)
    return SimpleNamespace(data=server.data, backup=folder / "backup.zip", secret=secret)


def files_with(secret, server):
    files = (each for each in server.data.rglob("*") if each.is_file())
    return [each.name for each in files if secret.encode() in each.read_bytes()]


@pytest.mark.parametrize("way", ["upgrade", "restore"])
def test_they_are_sealed_and_no_clear_copy_stays_in_any_file(old, tmp_path, way):
    server = Server(tmp_path, DATABASE_URL="")
    if way == "upgrade":
        shutil.copytree(old.data, server.data, symlinks=True)
        server.run("public-key")
    else:
        server.run("restore", old.backup)

    assert files_with(old.secret, server) == []
    assert server.shell(READ).split() == [
        "mail.test.example",
        f"smtp://me:{old.secret}@mail.test.example/",
        "certificate",
    ]
