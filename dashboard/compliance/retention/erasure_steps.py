"""An erasure is asked for, previewed in the background, ordered, and then carried out.

If it has to leave the text somewhere, it waits, and is resumed after any change that may help.
"""

from datetime import timedelta

from django.db import OperationalError, transaction
from django.db.models import Q
from django.utils import timezone
from redis import RedisError

from collector.model import Json
from dashboard.activity.following import ROWS
from dashboard.activity.models import Change
from dashboard.activity.rebuilding import REBUILT
from dashboard.alerts.raising import report_failure
from dashboard.compliance.retention import erasing, policies
from dashboard.compliance.retention.models import Erasure, Place
from dashboard.core import notifications
from dashboard.devices.models import Person
from dashboard.trail import clock, keys, log, wiping
from dashboard.trail.cleaning import cleaned

State = Erasure.State

PREVIEW_LIFE = timedelta(days=1)
# The kinds of change that can remove a text from where an erasure had to leave it.
_REMEDIES = (
    *("rule.", "draft.", "policy.", "hold.", "destination.", "forwarder.", "token."),
    *("user.changed", "person.", "device.set_up", "trail.pruned", "erasure.finished"),
    REBUILT,
)


def ask(person: Person | None, secret: str, reason: str, *, actor: str) -> Erasure:
    """Start a preview, or return the existing one if the same thing was asked before."""
    with log.writing():
        text = person.email if person else secret
        for earlier in _previews_of(text):
            if (earlier.actor, earlier.reason, earlier.person) == (actor, cleaned(reason), person):
                return earlier
        sealed = keys.seal(text)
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


def withdraw(erasure: Erasure, *, actor: str) -> bool:
    """Discard a preview. Return False if the erasure has already been ordered."""
    with log.writing():
        if not Erasure.objects.filter(pk=erasure.pk, state__in=Erasure.UNORDERED).delete()[0]:
            return False
        log.log_change("erasure.discarded", actor=actor, erasure=erasure.pk)
    return True


def check_again(erasure: Erasure) -> None:
    with log.writing():
        Erasure.objects.filter(pk=erasure.pk, state=State.REMAINS).update(checked_to=None)
        transaction.on_commit(notifications.notify)


def needs_check(erasure: Erasure) -> bool:
    if erasure.state != State.REMAINS:
        return False
    if (size := erasure.checked_to) is None:
        return True
    may_help = Q(*(Q(kind__startswith=each) for each in _REMEDIES), _connector=Q.OR)
    # Masked copies keep their original's place, so they do not count as new changes.
    since = Change.objects.filter(may_help, entry__gte=size, place__gte=size)
    return since.exclude(kind=policies.REDACTED).exists()


def is_due() -> bool:
    """A wipe that was found to lack room is not tried again until there is some."""
    to_wipe = Erasure.objects.filter(state=State.WIPING)
    return (
        _next() is not None
        or Erasure.objects.filter(_is_expired()).exists()
        or to_wipe.filter(error="").exists()
        or ((to_wipe.exists() or wiping.is_requested()) and wiping.has_room())
    )


def run() -> None:
    """Only one process runs this at a time."""
    Erasure.objects.filter(_is_expired()).delete()
    ROWS.catch_up()
    while erasure := _next():
        own = Erasure.objects.filter(pk=erasure.pk)
        if erasure.state == State.SEARCHING:
            own.update(found=erasing.preview(erasure), state=State.PREVIEWED)
            continue
        is_first_pass, size = erasure.state == State.ERASING, log.size()
        try:
            places = erasing.erase(erasure) if is_first_pass else erasing.resume(erasure)
        except erasing.Held as error:
            state = State.SEARCHING if is_first_pass else State.REMAINS
            own.update(state=state, error=str(error), checked_to=size)
        except (OperationalError, RedisError) as error:
            wiping.empty_log()
            own.update(error=_unfinished(error))
            raise
        else:
            _note_pass(erasure, places, size)
    _wipe()


def _next() -> Erasure | None:
    under_way = Erasure.objects.filter(state__in=(State.SEARCHING, State.ERASING))
    waiting = Erasure.objects.filter(state=State.REMAINS)
    return under_way.last() or next(filter(needs_check, waiting), None)


def _note_pass(erasure: Erasure, places: list[Place], size: int) -> None:
    """A wipe holds up writers, so there is one after the first pass and one after the last."""
    is_wipe_due = erasure.state == State.ERASING or not places
    with log.writing():
        for other in _previews_of(keys.unseal(erasure.sealed)):  # They hold the text, encrypted.
            withdraw(other, actor=log.SERVER)
        Erasure.objects.filter(pk=erasure.pk).update(
            state=State.WIPING if is_wipe_due else State.REMAINS,
            sealed=erasure.sealed if places else "",
            remains=places,
            checked_to=size,
            error="",
        )


def _previews_of(text: str) -> list[Erasure]:
    previews = Erasure.objects.filter(state__in=Erasure.UNORDERED)
    return [each for each in previews if keys.unseal(each.sealed) == text]


def _wipe() -> None:
    """One rewriting of the file finishes every erasure that waits for it."""
    waiting = Erasure.objects.filter(state=State.WIPING)
    if not (waiting.exists() or wiping.is_requested()):
        return
    try:
        with log.altering():
            wiping.wipe_free_space()
    except wiping.NoRoom as error:
        text = (
            "What was erased can still be read in the database's file. "
            f"{error} The erasure finishes by itself once there is room."
        )
        with log.writing():
            if waiting.filter(error="").exists():
                report_failure("An erasure waits for room on the disk", text)
            waiting.update(error=text)
        return
    except OperationalError as error:
        waiting.update(error=_unfinished(error))
        raise
    with log.writing():
        for erasure in waiting.order_by("id"):
            _finish(erasure)


def _finish(erasure: Erasure) -> None:
    facts: Json = {"erasure": erasure.pk, "entries": erasure.erased}
    if erasure.remains:
        erasure.state, still_in = State.REMAINS, [place.what for place in erasure.places]
        log.log_change("erasure.incomplete", actor=log.SERVER, **facts, still_in=still_in)
    else:
        erasure.state, erasure.finished_at = State.DONE, timezone.now()
        log.log_change("erasure.finished", actor=log.SERVER, **facts)
    erasure.error = ""
    erasure.save(update_fields=["state", "finished_at", "error"])


def _unfinished(error: Exception) -> str:
    return f"The erasure is not finished, and will be tried again: {error}."


def _is_expired() -> Q:
    return Q(state=State.PREVIEWED, asked_at__lt=clock.now() - PREVIEW_LIFE)
