"""Keep sessions and their turns up to date as events arrive, and count what a session did."""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Count, Q
from django.db.models.lookups import Exact

from collector import agents
from dashboard.activity.events import Event, fingerprint
from dashboard.activity.lookups import Unindexed
from dashboard.activity.models import Action, Outcome, Session, Turn, Verdict
from dashboard.trail import bulk
from dashboard.trail.models import Entry

# A session's end can name a turn of its own, and a new prompt shows that the turn before is over.
_ENDING_A_TURN = ("prompt", "interrupt", "stop", "turn-failed", "session-end")
_ABOUT_A_TURN = (*_ENDING_A_TURN, "permission-request")


class SessionStats(NamedTuple):
    duration: timedelta
    actions: int
    calls: int
    blocks: int
    asks: int
    failures: int
    subagents: int
    files: list[str]  # Written or deleted by a call that succeeded.
    possible_files: list[str]  # Named only by calls that failed, or whose outcome is unknown.


def stats_of(session: Session, until: datetime) -> SessionStats:
    actions = Action.objects.filter(session=session.key, happened_at__lte=until).order_by()
    counts = actions.aggregate(
        actions=Count("id"),
        calls=Count("id", filter=Q(kind=Action.Kind.TOOL)),
        blocks=Count("id", filter=Q(verdict=Verdict.BLOCKED)),
        asks=Count("id", filter=Q(verdict=Verdict.ASKED)),
        failures=Count("id", filter=Q(outcome=Outcome.FAILED)),
        subagents=Count("agent", filter=~Q(agent=""), distinct=True),
    )
    touched, possible = set[str](), set[str]()
    for outcome, paths in actions.exclude(files=[]).values_list("outcome", "files").iterator():
        (touched if outcome == Outcome.RAN else possible).update(paths)
    return SessionStats(
        until - session.started_at,
        files=sorted(touched),
        possible_files=sorted(possible - touched),
        **counts,
    )


def update_sessions(events: list[tuple[Entry, Event]]) -> tuple[list[str], list[Action]]:
    """Update the sessions of `events`.

    Return their keys, and those of their blocked actions whose outcome a turn's end may now settle.
    """
    sessions = Session.objects.in_bulk({event.session for _, event in events})
    open_from = {key: each.turn_ended_at or each.started_at for key, each in sessions.items()}
    ended = set[str]()
    for entry, event in events:
        if not (key := event.session):
            continue
        when = event.happened_at(entry.at)
        if not (session := sessions.get(key)):
            who = {"person": event.person, "device": event.device}
            session = sessions[key] = Session(key, **who, started_at=when, last_at=when)
        if when < session.started_at:  # Its length changes, so every end row is stale.
            session.is_counted = False
        if when <= session.started_at:
            session.started_at, session.project = when, event.project
        session.last_at, session.last_seq = max(session.last_at, when), entry.seq
        if event.report and event.report["task"] == "figures":
            session.has_figures = True
        if event.phase in _ENDING_A_TURN:
            session.turn_ended_at = max(session.turn_ended_at or when, when)
            ended.add(key)
    bulk.save(list(sessions.values()), replacing=True)
    return list(sessions), _open_blocks({key: open_from[key] for key in ended & open_from.keys()})


def _open_blocks(since: dict[str, datetime]) -> list[Action]:
    """The blocked actions with no known outcome in these sessions, from about these times on."""
    if not since:
        return []
    recent = Action.objects.filter(session__in=since, happened_at__gte=min(since.values()))
    blocks = recent.filter(
        Exact(Unindexed("verdict"), Verdict.BLOCKED.value),
        Exact(Unindexed("outcome"), Outcome.UNKNOWN.value),
    )
    return list(blocks.order_by())


def update_turns(events: list[tuple[Entry, Event]]) -> list[str]:
    """Update the turns of `events`, and return the keys of those whose outcomes may change."""
    relevant = [(entry, event) for entry, event in events if event.phase in _ABOUT_A_TURN]
    turns = Turn.objects.in_bulk({event.turn for _, event in relevant})
    for entry, event in relevant:
        turn = turns.setdefault(event.turn, Turn(key=event.turn, session=event.session))
        if event.phase == "prompt":
            when = event.happened_at(entry.at)
            turn.prompted_at = min(turn.prompted_at or when, when)
        elif event.phase == "permission-request":
            turn.dialogs.append(fingerprint(event.call))
        elif event.phase == "interrupt":
            turn.dismissed |= agents.outcomes(event.call["agent"]).result_of(event.call) is not None
        else:
            turn.ended = True
            turn.answered |= event.phase == "stop"
    bulk.save(list(turns.values()), replacing=True)
    return [key for key, turn in turns.items() if turn.ended or turn.dismissed]
