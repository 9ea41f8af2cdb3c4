"""What users do about alerts."""

from collections.abc import Iterable
from typing import Any

from dashboard.alerts.models import Alert, Cause, Status, Step, Thresholds
from dashboard.trail import log
from dashboard.trail.marks import mark_actions
from dashboard.trail.models import Action, Review


def triage(ids: Iterable[int], changes: dict[str, Any], note: str = "", *, actor: str) -> int:
    """`changes` may have an owner, and a status with its resolution. Counts the alerts touched."""
    with log.writing():
        records = []
        for alert in Alert.objects.filter(pk__in=ids).select_related("owner").order_by("pk"):
            before = _standing(alert)
            for name, value in changes.items():
                setattr(alert, name, value)
            after = _standing(alert)
            if after == before and not note:
                continue
            alert.save()
            Step.objects.create(
                alert=alert, actor=actor, change=_in_words(before, after), note=note
            )
            facts = {"alert": alert.pk, "before": before, "after": after, "note": note}
            records.append(log.Record("alert.triaged", {"actor": actor, **facts}))
            # A burst or a detour can be harmless even though each of its blocks was right.
            if alert.cause == Cause.RULE and after["resolution"] != before["resolution"]:
                # Those that someone has marked otherwise, one by one, stay so.
                unmarked = [before["resolution"]] if before["resolution"] else ["", Review.APPROVED]
                own = Action.objects.filter(
                    occurrences__alert=alert, rule=alert.rule, review__in=unmarked
                )
                keys = list(own.values_list("key", flat=True))
                mark_actions(keys, alert.resolution, actor=actor)
        log.append(records)
    return len(records)


def _standing(alert: Alert) -> dict[str, str]:
    owner = alert.owner.username if alert.owner else ""
    return {"owner": owner, "status": alert.status, "resolution": alert.resolution}


def _in_words(before: dict[str, str], after: dict[str, str]) -> str:
    said = []
    if after["owner"] != before["owner"]:
        said.append(f"assigned it to {after['owner'] or 'no one'}")
    if after["resolution"] and after["resolution"] != before["resolution"]:
        said.append(f"resolved it as {after['resolution']}")
    elif after["status"] != before["status"]:
        said.append("reopened it" if after["status"] == Status.OPEN else "began to investigate")
    return " and ".join(said)


def set_thresholds(values: dict[str, Any], *, actor: str) -> None:
    with log.writing():
        before = {name: getattr(Thresholds.current(), name) for name in values}
        if values != before:
            Thresholds(pk=1, **values).save()
            log.log_change("alert.thresholds_changed", actor=actor, before=before, after=values)
