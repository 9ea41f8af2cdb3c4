"""Sessions, their turns and their figures, from the events that name them."""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Count, Q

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


def update_sessions(events: list[tuple[Entry, Event]]) -> list[str]:
    """Note what `events` say about their sessions, and give those sessions' keys."""
    sessions = Session.objects.in_bulk({event.session for _, event in events})
    for entry, event in events:
        if not (key := event.session):
            continue
        when = event.happened_at(entry.at)
        if not (session := sessions.get(key)):
            who = {name: text(event.context, name) for name in ("person", "device")}
            session = sessions[key] = Session(key, **who, started_at=when, last_at=when)
        if when < session.started_at:  # Every ending gives the session's length.
            session.is_counted = False
        if when <= session.started_at:
            session.started_at, session.project = when, event.project
        session.last_at, session.last_seq = max(session.last_at, when), entry.seq
        session.has_figures |= text(event.report, "task") == "figures"
    bulk.save(list(sessions.values()), replacing=True)
    return list(sessions)


def update_turns(events: list[tuple[Entry, Event]]) -> list[str]:
    """Note what `events` say about their turns, and give those whose outcomes may have changed."""
    telling = [(entry, event) for entry, event in events if event.name in _TELLING_OF_TURNS]
    turns = Turn.objects.in_bulk({event.turn for _, event in telling})
    for entry, event in telling:
        turn = turns.setdefault(event.turn, Turn(key=event.turn, session=event.session))
        if event.name == "UserPromptSubmit":
            when = event.happened_at(entry.at)
            turn.prompted_at = min(turn.prompted_at or when, when)
        elif event.name == "PermissionRequest":
            turn.dialogs.append(fingerprint(event.body))
        elif event.name == "Interrupt":
            turn.dismissed |= text(event.body, "reason") == "permission_denied"
        else:
            turn.ended = True
            turn.answered |= event.name == "Stop"
    bulk.save(list(turns.values()), replacing=True)
    return [key for key, turn in turns.items() if turn.ended or turn.dismissed]
