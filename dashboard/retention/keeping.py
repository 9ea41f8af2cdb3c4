"""An admin's word on what is kept."""

from dashboard.retention.models import Hold, Retention
from dashboard.trail import log


def set_retention(days: int, *, actor: str) -> None:
    with log.writing():
        if (before := Retention.current().days) != days:
            Retention(pk=1, days=days).save()
            log.log_change("retention.changed", actor=actor, before=before, after=days)


def place_hold(hold: Hold, *, actor: str) -> None:
    with log.writing():
        hold.placed_by = actor
        hold.save()
        _log("hold.placed", hold, actor)


def release_hold(hold: Hold, *, actor: str) -> None:
    with log.writing():
        _log("hold.released", hold, actor)
        hold.delete()


def _log(kind: str, hold: Hold, actor: str) -> None:
    period = [end and end.isoformat() for end in (hold.starts_at, hold.ends_at)]
    person = hold.person.email if hold.person else ""
    log.log_change(
        kind, actor=actor, hold=hold.pk, reason=hold.reason, person=person, period=period
    )
