"""What, in actions that have just changed, should raise an alert."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from collector.policy.rules import SEVERITIES
from dashboard.alerts.models import Cause, Thresholds
from dashboard.alerts.raising import Concern, group_of, unresolved
from dashboard.trail.events import Event, text
from dashboard.trail.models import Action, Entry, Severity, Verdict

_LOSSES = {Action.Kind.GAP: "lost events", Action.Kind.UNREADABLE: "sent an unreadable event"}


def judged_events(actions: list[Action]) -> dict[str, Event]:
    """The event that has the guard's verdict, by the key of each action that has one."""
    entries = Entry.objects.only("body").in_bulk({action.judged_seq for action in actions} - {None})
    return {
        action.key: Event(entries[action.judged_seq].read_body())
        for action in actions
        if action.judged_seq in entries
    }


def what(action: Action) -> str:
    return f"{action.tool}: {action.short_summary}" if action.summary else action.tool


def by_severity(actions: list[Action], least: str) -> Iterator[Concern]:
    """A rule in monitor mode is on trial, and raises nothing."""
    severities = SEVERITIES[SEVERITIES.index(least) :]
    grave = [
        action
        for action in actions
        if action.severity in severities and not (action.would and not action.is_stop)
    ]
    events = judged_events(grave)
    for action in grave:
        matches = events[action.key].matches if action.key in events else []
        titles = (text(match, "title") for match in matches if match.get("rule") == action.rule)
        title = next(filter(None, titles), action.rule)
        about = f"{action.rule} {action.person}"
        yield Concern(Cause.RULE, about, action.severity, title, what(action), action)


def blocked_but_ran(actions: list[Action]) -> Iterator[Concern]:
    suspects = [each for each in actions if each.verdict == Verdict.BLOCKED and each.has_run]
    events = judged_events(suspects)
    for action in suspects:  # A task may also hold a call back afterwards, and that is no fault.
        event = events.get(action.key)
        if action.kind == Action.Kind.TOOL and event and event.verdict == Verdict.BLOCKED:
            about, title = f"{action.person} {action.device}", "A blocked call ran"
            yield Concern(Cause.RAN, about, Severity.CRITICAL, title, what(action), action)


def losses(actions: list[Action]) -> Iterator[Concern]:
    for action in actions:
        if loss := _LOSSES.get(Action.Kind(action.kind)):
            severity = Severity.HIGH if action.kind == Action.Kind.GAP else Severity.MEDIUM
            about, title = f"{action.person} {action.device} {loss}", f"A device {loss}"
            yield Concern(Cause.PIPELINE, about, severity, title, action.summary, action)


def bursts(actions: list[Action], thresholds: Thresholds) -> Iterator[Concern]:
    window = timedelta(minutes=thresholds.burst_minutes)
    blocks = defaultdict(list)
    for action in sorted(actions, key=lambda action: action.happened_at):
        if action.verdict == Verdict.BLOCKED:
            blocks[action.person].append(action)
    groups = [group_of(Cause.BURST, person) for person in blocks]
    going_on = dict(unresolved().filter(group__in=groups).values_list("person", "last_at"))
    for person, own in blocks.items():
        first, last = own[0].happened_at, own[-1].happened_at
        if not (
            person in going_on
            and going_on[person] - window <= first
            and last <= going_on[person] + window
        ):
            own = _crowded(person, first - window, last + window, window, thresholds.burst_blocks)
        for action in own:
            yield Concern(
                Cause.BURST, person, Severity.HIGH, "A burst of blocks", what(action), action
            )


def _crowded(
    person: str, start: datetime, end: datetime, window: timedelta, count: int
) -> list[Action]:
    """A burst starts with `count` blocks in one `window`, and ends when a `window` has none."""
    near = Action.objects.filter(
        person=person, verdict=Verdict.BLOCKED, happened_at__range=(start, end)
    )
    blocks = list(near.exclude(occurrences__cause=Cause.BURST).order_by("happened_at"))
    crowded: list[Action] = []
    for at, block in enumerate(blocks):
        last_needed = blocks[at + count - 1 : at + count]
        if any(
            abs(block.happened_at - each.happened_at) <= window
            for each in crowded[-1:] + last_needed
        ):
            crowded.append(block)
    return crowded
