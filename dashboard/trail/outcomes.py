"""What became of an action. The answer never depends on the order in which its events arrived."""

from typing import NamedTuple

from dashboard.trail.events import Sighting, fingerprint, mapping, text
from dashboard.trail.models import Action, Outcome, Refuser, Turn, Verdict


class Fate(NamedTuple):
    outcome: str
    refused_by: str = ""
    reason: str = ""


def fate(judged: Sighting, seen: dict[str, Sighting], turn: Turn) -> Fate:
    """`seen` has the action's sightings by their event's name; `judged` is the chief of them."""
    if failure := seen.get("PostToolUseFailure"):
        return Fate(Outcome.FAILED, reason=text(failure.call, "error"))
    if "PostToolUse" in seen:  # Outranks a refusal's text, which any command could print.
        return Fate(Outcome.RAN)
    if denial := seen.get("PermissionDenied"):
        return Fate(Outcome.REFUSED, Refuser.PERMISSION_MODE, text(denial.call, "reason"))
    if judged.kind == Action.Kind.STOP:
        return Fate(Outcome.REFUSED, Refuser.HOOK)

    verdict = judged.event.verdict
    if batch := seen.get("PostToolBatch"):
        if refusal := mapping(batch.call, "refusal"):
            return Fate(Outcome.REFUSED, _refuser(refusal, verdict), text(refusal, "reason"))
        # A call that ran has a PostToolUse, but that can be overtaken until the turn has ended.
        return Fate(Outcome.REFUSED, Refuser.OTHER) if turn.ended else Fate(Outcome.UNKNOWN)

    if verdict == Verdict.BLOCKED and judged.event.name != "PreToolUse":
        return Fate(Outcome.REFUSED, Refuser.HOOKWATCH)  # No later event reports on these.
    if turn.dismissed and fingerprint(judged.call) in turn.dialogs:
        return Fate(Outcome.REFUSED, Refuser.PERSON)
    return Fate(Outcome.UNKNOWN)


def _refuser(refusal: dict[str, object], verdict: str) -> str:
    by = text(refusal, "by")
    if by == Refuser.HOOKWATCH and verdict == Verdict.ASKED:
        return Refuser.NO_APPROVAL  # With no one to ask, the client refuses in our words.
    return by if by in Refuser.values else Refuser.OTHER
