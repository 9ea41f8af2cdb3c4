"""Sessions, their turns and their figures, from the events that name them."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Count, Q
from django.template.defaultfilters import pluralize

from dashboard.display import lasting
from dashboard.trail import bulk
from dashboard.trail.events import Event, fingerprint, text
from dashboard.trail.models import Action, Entry, Outcome, Session, Turn, Verdict

_TELLING_OF_TURNS = (
    *("UserPromptSubmit", "PermissionRequest", "Interrupt"),
    *("Stop", "StopFailure", "SessionEnd"),
)


class Figures(NamedTuple):
    duration: timedelta
    calls: int
    blocks: int
    asks: int
    failures: int
    subagents: int
    files: list[str]

    @property
    def length(self) -> str:
        return lasting(self.duration)

    def __str__(self) -> str:
        counts = {"call": self.calls, "block": self.blocks, "file": len(self.files)}
        said = ", ".join(f"{count:,} {noun}{pluralize(count)}" for noun, count in counts.items())
        return f"Ended after {self.length}: {said} touched"


def figures(session: Session, until: datetime) -> Figures:
    actions = Action.objects.filter(session=session.key, happened_at__lte=until).order_by()
    counts = actions.aggregate(
        calls=Count("id", filter=Q(kind=Action.Kind.TOOL)),
        blocks=Count("id", filter=Q(verdict=Verdict.BLOCKED)),
        asks=Count("id", filter=Q(verdict=Verdict.ASKED)),
        failures=Count("id", filter=Q(outcome=Outcome.FAILED)),
        subagents=Count("agent", filter=~Q(agent=""), distinct=True),
    )
    touched = actions.exclude(files=[]).values_list("files", flat=True)
    files = sorted({path for paths in touched for path in paths})
    return Figures(until - session.started_at, files=files, **counts)


def update_sessions(events: list[tuple[Entry, Event]]) -> list[Session]:
    sessions = Session.objects.in_bulk({event.session for _, event in events})
    for entry, event in events:
        if not (key := event.session):
            continue
        when = event.time or entry.logged_at
        if not (session := sessions.get(key)):
            who = {name: text(event.context, name) for name in ("person", "device")}
            session = sessions[key] = Session(key, **who, started_at=when, last_at=when)
        if when <= session.started_at:
            session.started_at, session.project = when, event.project
        session.last_at, session.last_seq = max(session.last_at, when), entry.seq
        session.has_figures |= text(event.report, "task") == "figures"
    bulk.save(changed := list(sessions.values()), replacing=True)
    return changed


def update_figures(sessions: Iterable[Session], seq: int) -> None:
    """Events can arrive after their session's end, so its row is counted afresh."""
    for session in (each for each in sessions if each.has_figures):
        for row in Action.objects.filter(session=session.key, kind=Action.Kind.FIGURES):
            row.summary, row.changed_seq = str(figures(session, row.happened_at)), seq
            row.save(update_fields=["summary", "changed_seq"])


def recount_figures(keys: Iterable[str], seq: int) -> None:
    update_figures(Session.objects.filter(key__in=keys), seq)


def update_turns(events: list[tuple[Entry, Event]]) -> list[str]:
    """Note what `events` say about their turns, and give those whose outcomes may have changed."""
    telling = [(entry, event) for entry, event in events if event.name in _TELLING_OF_TURNS]
    turns = Turn.objects.in_bulk({event.turn for _, event in telling})
    for entry, event in telling:
        turn = turns.setdefault(event.turn, Turn(key=event.turn, session=event.session))
        if event.name == "UserPromptSubmit":
            turn.prompted_at = turn.prompted_at or event.time or entry.logged_at
        elif event.name == "PermissionRequest":
            turn.dialogs.append(fingerprint(event.body))
        elif event.name == "Interrupt":
            turn.dismissed |= text(event.body, "reason") == "permission_denied"
        else:
            turn.ended = True
            turn.answered |= event.name == "Stop"
    bulk.save(list(turns.values()), replacing=True)
    return [key for key, turn in turns.items() if turn.ended or turn.dismissed]
