"""Changes to the retention period and to legal holds."""

from dashboard.compliance.retention.models import Hold, Retention
from dashboard.trail import log
from dashboard.trail.cleaning import cleaned


def set_retention(days: int, *, actor: str) -> None:
    with log.writing():
        if (before := Retention.current().days) != days:
            Retention(pk=1, days=days).save()
            log.log_change("retention.changed", actor=actor, before=before, after=days)


def place_hold(hold: Hold, *, actor: str) -> bool:
    """Says whether it is new. The same hold is not placed twice."""
    with log.writing():
        hold.reason, hold.placed_by = cleaned(hold.reason), actor
        terms = {name: getattr(hold, name) for name in ("reason", "person", "starts_at", "ends_at")}
        if Hold.objects.filter(**terms).exists():
            return False
        hold.save()
        _log("hold.placed", hold, actor)
    return True


def release_hold(pk: int, *, actor: str) -> Hold | None:
    """None if it had already been released."""
    with log.writing():
        if hold := Hold.objects.filter(pk=pk).first():
            _log("hold.released", hold, actor)
            hold.delete()
    return hold


def _log(kind: str, hold: Hold, actor: str) -> None:
    period = [end and end.isoformat() for end in (hold.starts_at, hold.ends_at)]
    person = hold.person.email if hold.person else ""
    log.log_change(
        kind, actor=actor, hold=hold.pk, reason=hold.reason, person=person, period=period
    )
