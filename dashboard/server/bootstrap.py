"""Bring a data folder and its database up to date, whichever command is the first to run."""

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from dashboard.files import locked
from dashboard.rules import profiles
from dashboard.trail import keys
from dashboard.trail.log import SERVER
from dashboard.trail.models import Head
from dashboard.trail.rebuilding import DERIVATION, rebuild


def prepare() -> None:
    settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    with locked("prepare"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False)
        start_trail()
        if Head.objects.get().derivation != DERIVATION:
            rebuild()
        profiles.offer_upgrade(actor=SERVER)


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
        with transaction.atomic():
            Head.objects.create(pk=1, origin=keys.new_origin(), derivation=DERIVATION)
            profiles.start(actor=SERVER)
