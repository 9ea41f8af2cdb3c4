"""Run exports in the background. If a restart interrupts one, it starts again."""

import shutil
import time
from contextlib import suppress
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from dashboard.activity.filters import Filters
from dashboard.compliance.exports import writing
from dashboard.compliance.exports.models import Export
from dashboard.core.files import Drafts
from dashboard.trail import clock, log
from dashboard.trail.models import Head
from dashboard.trail.signing import Forked

State = Export.State

LIFE = timedelta(days=7)
MOST_UNFINISHED = 5  # For one user.
MOST_ATTEMPTS = 3
DOUBLE_CLICK = timedelta(seconds=10)  # The same request within this time starts no new export.
PROGRESS_SECONDS = 0.5
RESERVE_BYTES = 16 * 1024 * 1024  # The database may share the disk, and events matter more.


class TooMany(Exception):
    pass


class _Cancelled(Exception):
    """Stops the writing of an export that has been cancelled meanwhile."""


def ask(format: str, filters: Filters, since: int | None = None, *, actor: str) -> Export:
    with log.writing():
        own = _unfinished().filter(actor=actor)
        just_now = own.filter(asked_at__gt=timezone.now() - DOUBLE_CLICK)
        for recent in just_now.filter(format=format, since=since):
            if _are_alike(recent.filters, filters):
                return recent
        if own.count() >= MOST_UNFINISHED:
            raise TooMany(f"You have {MOST_UNFINISHED} exports in progress. Wait, or cancel one.")
        export = Export.objects.create(actor=actor, format=format, filters=filters, since=since)
        writing.log_export(format, filters, actor=actor, export=export.id.hex)
    return export


def end(exports: QuerySet[Export], state: str, *, actor: str) -> None:
    """Cancel the exports that are under way, and delete the files of those that are ready."""
    with log.writing():
        for export in exports.filter(state__in=(*Export.UNFINISHED, State.READY)):
            is_cancelled = state == State.DELETED and export.is_unfinished
            before, export.state = export.state, State.CANCELLED if is_cancelled else state
            export.save(update_fields=["state"])
            shutil.rmtree(export.folder, ignore_errors=True)
            log.log_change(
                f"export.{export.state}",
                actor=actor,
                export=export.id.hex,
                name=export.get_format_display(),
                before={"state": before},
                after={"state": export.state},
            )


def delete_pruned() -> None:
    """Delete the exports that hold an entry which retention has deleted from the trail."""
    end(Export.objects.filter(_has_pruned()), State.PRUNED, actor=log.SERVER)


def is_due() -> bool:
    due = Q(state__in=Export.UNFINISHED) | _has_expired() | _has_pruned()
    return Export.objects.filter(due).exists()


def run() -> None:
    """Only one process runs this at a time."""
    end(Export.objects.filter(_has_expired()), State.EXPIRED, actor=log.SERVER)
    delete_pruned()
    kept = {each.folder for each in Export.objects.filter(state=State.READY)}
    for folder in set(settings.EXPORTS_DIR.glob("*")) - kept:
        shutil.rmtree(folder)
    while export := _unfinished().order_by("asked_at").first():
        row = _unfinished().filter(pk=export.pk)
        try:
            if export.attempts >= MOST_ATTEMPTS:
                raise OSError(0, f"it was interrupted {MOST_ATTEMPTS} times")
            with suppress(_Cancelled):
                _write(export, row)
        except OSError as error:
            row.update(state=State.FAILED, error=f"It was not written: {error.strerror}.")
        except Forked as error:
            row.update(state=State.FAILED, error=str(error))
        if not Export.objects.filter(pk=export.pk, state=State.READY).exists():
            shutil.rmtree(export.folder, ignore_errors=True)


def _write(export: Export, row: QuerySet[Export]) -> None:
    """`row` selects the export only while it is unfinished."""
    saved_at = time.monotonic()

    def progress(done: int, total: int) -> None:
        nonlocal saved_at
        if shutil.disk_usage(settings.EXPORTS_DIR).free < RESERVE_BYTES:
            raise OSError(0, "the server's disk is nearly full")
        if time.monotonic() - saved_at >= PROGRESS_SECONDS:
            saved_at = time.monotonic()
            if not row.update(percent=100 * done // total):
                raise _Cancelled

    row.update(state=State.RUNNING, attempts=F("attempts") + 1, percent=0)
    export.folder.mkdir(parents=True, exist_ok=True)
    with log.unaltered():
        export.refresh_from_db()  # An erasure may have ended it while this waited.
        if not export.is_unfinished:
            raise _Cancelled
        with Drafts(export.path()) as drafts:
            selection = writing.write(
                export.format,
                export.filters,
                drafts.open,
                actor=export.actor,
                since=export.since,
                progress=progress,
            )
        row.update(
            state=State.READY,
            first=selection.span.start,
            end=selection.span.stop,
            entries=selection.count,
            pruned_until=selection.pruned_until,
            parts=len(drafts),
            bytes=sum(file.stat().st_size for file in export.folder.iterdir()),
            expires_at=timezone.now() + LIFE,
        )


def _are_alike(earlier: Filters, later: Filters) -> bool:
    """A period such as the last 24 hours moves a little between two clicks."""

    def is_alike(name: str) -> bool:
        if name not in ("from", "to"):
            return earlier[name] == later[name]
        first, second = (datetime.fromisoformat(str(each[name])) for each in (earlier, later))
        return abs(second - first) <= DOUBLE_CLICK

    return earlier.keys() == later.keys() and all(map(is_alike, later))


def _unfinished() -> QuerySet[Export]:
    return Export.objects.filter(state__in=Export.UNFINISHED)


def _has_expired() -> Q:
    return Q(state=State.READY, expires_at__lte=clock.now())


def _has_pruned() -> Q:
    return Q(state=State.READY, first__lt=Head.objects.get().first, end__gt=F("first"))
