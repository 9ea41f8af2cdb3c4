"""An erasure's course: asked for, previewed in the background, ordered, and carried out."""

from datetime import timedelta

from django.db import OperationalError
from django.db.models import Q
from django.utils import timezone
from redis import RedisError

from dashboard.devices.models import Person
from dashboard.retention import erasing
from dashboard.retention.models import Erasure
from dashboard.trail import keys, log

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
    return Erasure.objects.filter(Q(state__in=Erasure.BUSY) | _has_lapsed()).exists()


def run() -> None:
    """Only one process runs this at a time."""
    Erasure.objects.filter(_has_lapsed()).delete()
    while erasure := Erasure.objects.filter(state__in=Erasure.BUSY).last():
        own = Erasure.objects.filter(pk=erasure.pk)
        if erasure.state == State.SEARCHING:
            own.update(found=erasing.preview(erasure), state=State.PREVIEWED)
            continue
        try:
            erasing.erase(erasure)
        except erasing.Held as error:
            own.update(state=State.SEARCHING, error=str(error))
        except (OperationalError, RedisError) as error:
            own.update(error=f"It is not finished, and will be tried again: {error}.")
            raise
        else:
            with log.writing():
                own.update(state=State.DONE, sealed="", error="")
                log.log_change(
                    "erasure.finished",
                    actor=log.SERVER,
                    erasure=erasure.pk,
                    entries=own.get().erased,
                )


def _has_lapsed() -> Q:
    return Q(state=State.PREVIEWED, asked_at__lt=timezone.now() - PREVIEW_LIFE)
