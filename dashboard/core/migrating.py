"""Migrate the database so that a crash at any instant leaves one that can be migrated further."""

from collections.abc import Sequence
from contextlib import ExitStack

from django.db import connection, transaction
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor

Target = tuple[str, str]  # An app's label, and the name of one of its migrations.


class AtomicMigrations(ExitStack):
    """A progress callback that commits each migration together with the record that it was applied.

    Django commits the two apart whenever a migration defers some SQL, as it does for any index.
    """

    def __call__(
        self, action: str, migration: Migration | None = None, fake: bool | None = None
    ) -> None:
        if action.endswith("apply_start") and migration and migration.atomic:
            # SQLite's schema editor needs this, and it cannot be done inside a transaction.
            self.enter_context(connection.constraint_checks_disabled())
            self.enter_context(transaction.atomic())
        elif action.endswith("apply_success"):
            self.close()


def migrate(targets: Sequence[Target] | None = None) -> None:
    """Migrate to the latest migrations, or only as far as `targets`."""
    with AtomicMigrations() as callback:
        executor = MigrationExecutor(connection, callback)
        executor.loader.check_consistent_history(connection)
        targets = list(targets or executor.loader.graph.leaf_nodes())
        if plan := executor.migration_plan(targets):
            executor.migrate(targets, plan)


def start_at(targets: Sequence[Target]) -> None:
    """Bring an empty database to `targets`, dropping its tables first if it is past them."""
    executor = MigrationExecutor(connection)
    loader = executor.loader
    applied = {key for key in loader.applied_migrations if key in loader.graph}
    if applied.difference(*map(loader.graph.forwards_plan, targets)):
        with connection.schema_editor() as editor:  # Not every migration can be reversed.
            for model in loader.project_state(sorted(applied)).apps.get_models():
                editor.delete_model(model)
            executor.recorder.flush()
    migrate(targets)
