"""What became of an action. The answer never depends on the order in which its events arrived."""

from typing import NamedTuple

from collector.agents.claude.events import JUDGES
from dashboard.activity.events import Sighting, fingerprint
from dashboard.activity.models import Action, Outcome, Refuser, Turn, Verdict
from dashboard.core.untrusted import mapping, text


class Fate(NamedTuple):
    outcome: str
    refused_by: str = ""
    reason: str = ""


_REPORTED = {"skipped": Fate(Outcome.SKIPPED), "held": Fate(Outcome.REFUSED, Refuser.HOOKWATCH)}


def fate(chief: Sighting, seen: dict[str, Sighting], turn: Turn, *, is_past: bool) -> Fate:
    """`seen` has the action's sightings by their event's name; `chief` describes it best.

    The action `is_past` if any turn of its session has ended since it began.
    """
    if chief.kind in (Action.Kind.TASK, Action.Kind.FIGURES):
        return _REPORTED.get(text(chief.event.report, "result"), Fate(Outcome.RAN))
    if (ruled := seen.get("Ruling")) and (refused := _by_ruling(ruled.event.ruling)):
        return refused
    if failure := seen.get("PostToolUseFailure"):
        return Fate(Outcome.FAILED, reason=text(failure.call, "error"))
    if "PostToolUse" in seen:  # Outranks a refusal's text, which any command could print.
        return Fate(Outcome.RAN)
    if denial := seen.get("PermissionDenied"):
        return Fate(Outcome.REFUSED, Refuser.PERMISSION_MODE, text(denial.call, "reason"))
    if chief.kind == Action.Kind.STOP:
        return Fate(Outcome.REFUSED, Refuser.HOOK)

    verdict = chief.judged.verdict
    is_blocked = verdict == Verdict.BLOCKED
    is_over = turn.ended or (is_blocked and is_past)
    if chief.kind == Action.Kind.TOOL and (batch := seen.get("PostToolBatch")):
        if refusal := mapping(batch.call, "refusal"):
            return Fate(Outcome.REFUSED, _refuser(refusal, verdict), text(refusal, "reason"))
        # A call that ran has a PostToolUse, but that can be overtaken until the turn has ended.
        return Fate(Outcome.REFUSED, Refuser.OTHER) if is_over else Fate(Outcome.UNKNOWN)

    if verdict == Verdict.BLOCKED and chief.event.name != "PreToolUse":
        return Fate(Outcome.REFUSED, Refuser.HOOKWATCH)  # No later event reports on these.
    if is_blocked and is_over:  # Its PostToolBatch was lost, or the turn ended without one.
        return Fate(Outcome.REFUSED, Refuser.HOOKWATCH)
    if chief.kind == Action.Kind.PROMPT and turn.answered:
        return Fate(Outcome.RAN)
    if turn.dismissed and fingerprint(chief.call) in turn.dialogs:
        return Fate(Outcome.REFUSED, Refuser.PERSON)
    return Fate(Outcome.UNKNOWN)


def _by_ruling(ruling: dict[str, object]) -> Fate | None:
    if text(ruling, "event") in ("PostToolUse", "PostToolUseFailure"):
        return None  # The call had run. Claude was only told what is wrong with it.
    kind = text(ruling, "type")
    by = Refuser.JUDGEMENT if kind in JUDGES else Refuser.EXTERNAL if kind else Refuser.HOOK
    return Fate(Outcome.REFUSED, by, text(ruling, "reason"))


def _refuser(refusal: dict[str, object], verdict: str) -> str:
    by = text(refusal, "by")
    if by == Refuser.HOOKWATCH and verdict == Verdict.ASKED:
        return Refuser.NO_APPROVAL  # With no one to ask, the client refuses in our words.
    return by if by in Refuser.values else Refuser.OTHER
