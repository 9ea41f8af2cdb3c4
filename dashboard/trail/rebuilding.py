"""Work out every derived row again, from the entries alone."""

from collections.abc import Callable

from django.core.management.color import no_style
from django.db import connection

from dashboard.trail import actions, log
from dashboard.trail.models import Action, Entry, Session, Tally, Turn, Words

DERIVATION = 1  # Raise it when derived rows change their meaning. The next start rebuilds them.
ENTRIES_PER_STEP = 2000
DERIVED = (actions.Link, Words, Action, Tally, Turn, Session)


def rebuild(progress: Callable[[int, int], None] = lambda done, total: None) -> None:
    """In one transaction, so devices keep their events until it is over."""
    with log.writing() as head:
        tables = [model._meta.db_table for model in DERIVED]
        connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables))
        last = -1
        while entries := list(
            Entry.objects.filter(seq__gt=last).order_by("seq")[:ENTRIES_PER_STEP]
        ):
            actions.derive(entries)
            last = entries[-1].seq
            progress(last + 1, head.size)
        head.derivation = DERIVATION
        head.save(update_fields=["derivation"])
