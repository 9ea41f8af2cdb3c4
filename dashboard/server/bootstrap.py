"""Bring a data folder and its database up to date, whichever command is the first to run."""

from datetime import datetime, timedelta

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from dashboard.files import locked
from dashboard.proofs import succession
from dashboard.rules import profiles
from dashboard.rules.publishing import republish
from dashboard.trail import keys, signing
from dashboard.trail.log import COMMAND_LINE, SERVER
from dashboard.trail.models import Head
from dashboard.trail.rebuilding import DERIVATION, rebuild

RESTORED_FROM = "restored-from"  # A file with the backup's time, until its restore is finished.
SKIPPED_POLICY_NUMBERS = 100


def prepare() -> None:
    settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    with locked("prepare"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False)
        start_trail()
        if Head.objects.get().derivation != DERIVATION:
            rebuild()
        if (settings.KEYS_DIR / RESTORED_FROM).exists():
            _finish_restore()
        profiles.offer_upgrade(actor=SERVER)


def _finish_restore() -> None:
    """The trail and the policies may have gone further than the backup, and others saw that."""
    age = timezone.now() - datetime.fromisoformat(keys.read(RESTORED_FROM).decode())
    signing.rename_log(succession.RESTORED, actor=COMMAND_LINE)
    skipped = SKIPPED_POLICY_NUMBERS + max(age // timedelta(minutes=1), 0)
    republish(skipped, note="Restored from a backup", actor=COMMAND_LINE)
    (settings.KEYS_DIR / RESTORED_FROM).unlink()


def start_trail() -> None:
    is_new = not Head.objects.exists()
    if not is_new and (missing := keys.missing_signing_keys()):
        raise CommandError(
            f"{settings.KEYS_DIR} lacks {' and '.join(missing)}, which signed what this database "
            "holds. Restore the folder, or point HOOKWATCH_DATA_DIR at the right one."
        )
    keys.create_missing()
    if is_new:
        keys.remember_signed("")
        keys.store(keys.EARLIER, b"")
        with transaction.atomic():
            Head.objects.create(pk=1, origin=keys.new_origin(), derivation=DERIVATION)
            profiles.start(actor=SERVER)
