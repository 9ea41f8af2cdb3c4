"""An erasure's course: asked for, previewed in the background, ordered, and carried out."""

from datetime import timedelta

from django.db import OperationalError
from django.db.models import Q
from redis import RedisError

from dashboard.alerts.raising import report_failure
from dashboard.devices.models import Person
from dashboard.retention import erasing
from dashboard.retention.models import Erasure
from dashboard.trail import clock, keys, log, wiping

State = Erasure.State

PREVIEW_LIFE = timedelta(days=1)


def ask(person: Person | None, secret: str, reason: str, *, actor: str) -> Erasure:
    with log.writing():
        sealed = keys.seal(person.email if person else secret)
        erasure = Erasure.objects.create(person=person, sealed=sealed, reason=reason, actor=actor)
        log.log_change("erasure.previewed", actor=actor, erasure=erasure.pk)
    return erasure


def order(erasure: Erasure, *, actor: str) -> None:
    with log.writing():
        found = erasure.found | {"samples": []}
        previewed = Erasure.objects.filter(pk=erasure.pk, state=State.PREVIEWED)
        if previewed.update(state=State.ERASING, actor=actor, percent=0, error="", found=found):
            whose = erasure.person_id.hex if erasure.person_id else ""
            log.log_change(
                "erasure.ordered",
                actor=actor,
                erasure=erasure.pk,
                reason=erasure.reason,
                whose=whose,
            )


def withdraw(erasure: Erasure) -> None:
    Erasure.objects.filter(pk=erasure.pk, state__in=(State.SEARCHING, State.PREVIEWED)).delete()


def is_due() -> bool:
    """A wipe that was found to lack room is not tried again until there is some."""
    to_wipe = Erasure.objects.filter(state=State.WIPING)
    return (
        Erasure.objects.filter(_is_under_way() | _has_lapsed()).exists()
        or to_wipe.filter(error="").exists()
        or ((to_wipe.exists() or wiping.is_requested()) and wiping.has_room())
    )


def run() -> None:
    """Only one process runs this at a time."""
    Erasure.objects.filter(_has_lapsed()).delete()
    while erasure := Erasure.objects.filter(_is_under_way()).last():
        own = Erasure.objects.filter(pk=erasure.pk)
        if erasure.state == State.SEARCHING:
            own.update(found=erasing.preview(erasure), state=State.PREVIEWED)
            continue
        try:
            erasing.erase(erasure)
        except erasing.Held as error:
            own.update(state=State.SEARCHING, error=str(error))
        except (OperationalError, RedisError) as error:
            wiping.empty_log()
            own.update(error=_unfinished(error))
            raise
        else:
            own.update(state=State.WIPING, sealed="", error="")
    _wipe()


def _wipe() -> None:
    """One rewriting of the file finishes every erasure that waits for it."""
    waiting = Erasure.objects.filter(state=State.WIPING)
    if not (waiting.exists() or wiping.is_requested()):
        return
    try:
        with log.altering():
            wiping.wipe_free_space()
    except wiping.NoRoom as error:
        said = (
            "It is gone from every table, but can still be read in the database's file. "
            f"{error} The erasure finishes by itself once there is room."
        )
        with log.writing():
            if waiting.filter(error="").exists():
                report_failure("An erasure waits for room on the disk", said)
            waiting.update(error=said)
        return
    except OperationalError as error:
        waiting.update(error=_unfinished(error))
        raise
    with log.writing():
        for erasure in waiting.order_by("id"):
            log.log_change(
                "erasure.finished", actor=log.SERVER, erasure=erasure.pk, entries=erasure.erased
            )
        waiting.update(state=State.DONE, error="")


def _unfinished(error: Exception) -> str:
    return f"It is not finished, and will be tried again: {error}."


def _is_under_way() -> Q:
    return Q(state__in=(State.SEARCHING, State.ERASING))


def _has_lapsed() -> Q:
    return Q(state=State.PREVIEWED, asked_at__lt=clock.now() - PREVIEW_LIFE)
