from typing import Any

from django.core.management.commands import migrate

from dashboard.core.migrating import AtomicMigrations
from dashboard.server.command import ServerCommand


class Command(ServerCommand, migrate.Command):
    help = "Migrate the database. Every other command does this for you."
    prepares = False

    def handle(self, *args: Any, **options: Any) -> None:
        with AtomicMigrations() as self.atomically:
            super().handle(*args, **options)

    def migration_progress_callback(
        self, action: str, migration: Any = None, fake: bool = False
    ) -> None:
        self.atomically(action, migration, fake)
        super().migration_progress_callback(action, migration, fake)
