"""Work out every derived row again, from the entries alone."""

from collections.abc import Callable

from django.core.management.color import no_style
from django.db import connection

from dashboard.activity import actions
from dashboard.activity.events import Event
from dashboard.activity.models import Action, FirstTouch, Session, Tally, Turn, Words
from dashboard.trail import log
from dashboard.trail.models import Change, Entry
from dashboard.trail.reading import in_steps

DERIVATION = 3  # Raise it when derived rows change their meaning. The next start rebuilds them.
ENTRIES_PER_STEP = 2000
DERIVED = (actions.Link, Words, Action, Tally, Turn, Session, FirstTouch, Change)


def rebuild(progress: Callable[[int, int], None] = lambda done, total: None) -> None:
    """In one transaction, so devices keep their events until it is over."""
    with log.writing() as head:
        tables = [model._meta.db_table for model in DERIVED]
        connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables))
        for entries in in_steps(Entry.objects.all(), ENTRIES_PER_STEP):
            actions.derive([(entry, Event(entry.read_body())) for entry in entries])
            progress(entries[-1].seq + 1, head.size)
        # An erasure restates an action after its marks, which then found nothing to mark.
        remarks = Entry.objects.filter(actions.is_remark("change__kind"))
        for entries in in_steps(remarks, ENTRIES_PER_STEP):
            for entry in entries:
                actions.attach(entry, head.size - 1)
        head.derivation = DERIVATION
        head.save(update_fields=["derivation"])
