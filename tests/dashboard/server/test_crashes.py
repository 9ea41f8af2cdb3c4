"""Commands that are killed at each of their steps. tests/support/crashes.py says how."""

import shutil
import subprocess
import sys

import pytest

from dashboard.core.files import Drafts
from tests.support import postgres, release
from tests.support.server import Server

pytestmark = pytest.mark.slow

LATER_MIGRATION = """
from django.db import migrations
from dashboard.trail import keys

def seal_addresses(apps, schema_editor):
    for person in apps.get_model("devices", "Person").objects.all():
        person.email = keys.seal(person.email)
        person.save()

class Migration(migrations.Migration):
    dependencies = [("devices", "0003_fleet")]
    operations = [migrations.RunPython(seal_addresses)]
"""


def play(server, scenario):
    server.data.mkdir(exist_ok=True)
    server.shell(f"from tests.support.crash_scenarios import *; {scenario}")


def copy_of(server, folder):
    env = {}
    if url := server.env.get("DATABASE_URL"):
        env["DATABASE_URL"] = postgres.shared().new_database(like=url.rpartition("/")[2])
    shutil.copytree(server.data, folder / "data", symlinks=True)
    return Server(folder, **env)


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """A server of the first release, with one person, and a backup in its folder."""
    server = release.old_server(tmp_path_factory.mktemp("old"))
    server.invite()
    server.run("backup", "--output", server.folder / "backup.zip")
    return server


def test_the_first_start_can_be_killed(tmp_path):
    play(Server(tmp_path), "starting()")


def test_migrate_makes_a_data_folder_that_is_missing(tmp_path):
    server = Server(tmp_path)
    assert "Traceback" not in server.run("showmigrations", check=False).stderr

    server.run("migrate")

    assert server.data.stat().st_mode & 0o777 == 0o700
    assert "[ ]" not in server.run("showmigrations").stdout


def test_an_upgrade_can_be_killed(old, tmp_path):
    play(copy_of(old, tmp_path), "upgrading()")


@pytest.mark.parametrize("key", ["policy", "trail"])
def test_a_killed_rotation_cuts_no_one_off(migrated, tmp_path, key):
    play(copy_of(migrated, tmp_path), f"rotating({key!r})")


def test_a_killed_backup_spoils_none_and_leaves_nothing_behind(migrated, tmp_path):
    (folder := tmp_path / "backups").mkdir()
    play(copy_of(migrated, tmp_path), f"backing_up('{folder}/backup.zip')")


def test_a_killed_restore_never_leaves_an_empty_trail_and_can_be_run_again(old, tmp_path):
    play(Server(tmp_path), f"restoring('{old.folder}/backup.zip')")


def test_no_empty_trail_takes_the_place_of_one_that_was_signed(migrated, tmp_path):
    server = copy_of(migrated, tmp_path)
    server.run("checkpoint")
    signed = (server.data / "keys" / "checkpoint").read_text()

    mistaken = Server(tmp_path, DATABASE_URL=f"sqlite:///{tmp_path}/other.sqlite3")

    assert "The database is empty" in mistaken.run("verify", check=False).stderr
    assert (server.data / "keys" / "checkpoint").read_text() == signed


def test_an_old_backup_goes_through_later_data_migrations(old, migrated, tmp_path):
    """Even in a database that has had them all, while it was empty."""
    (package := tmp_path / "later").mkdir()
    (package / "__init__.py").touch()
    (package / "0001_seal.py").write_text(LATER_MIGRATION)
    printed = copy_of(migrated, tmp_path).shell(f"""
sys.path.append({str(tmp_path)!r})
from django.conf import settings
settings.MIGRATION_MODULES = {{"demo": "later"}}
from tests.support.crashes import run
run("migrate")
run("restore", "{old.folder}/backup.zip")
from dashboard.devices.models import Person
from dashboard.trail import keys
print(keys.unseal(Person.objects.get().email))""")
    assert printed == "dev@test.example\n"


def test_a_file_that_another_process_is_writing_is_not_taken_for_abandoned(tmp_path):
    sweep = "import sys, pathlib, dashboard.core.files as files\n"
    sweep += "files.remove_abandoned_drafts(pathlib.Path(sys.argv[1]))"
    with Drafts(tmp_path / "export.csv") as drafts:
        drafts.open().write(b"rows")
        subprocess.run([sys.executable, "-c", sweep, tmp_path], check=True)
    assert (tmp_path / "export.csv").read_bytes() == b"rows"
