"""What, in actions that have just changed, should raise an alert."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from collector.policy.match import SEVERITIES
from dashboard.activity.events import Event
from dashboard.activity.models import Action, Review, Severity, Verdict
from dashboard.alerts.models import Cause, Thresholds
from dashboard.alerts.raising import Concern, device_ids, group_of, unresolved
from dashboard.core.untrusted import text
from dashboard.devices.models import Device
from dashboard.policies.rules.models import DraftRule
from dashboard.trail.models import Entry

UNINSTALLED = "Hookwatch was uninstalled"
_LOSSES = {Action.Kind.GAP: "lost events", Action.Kind.UNREADABLE: "sent an unreadable event"}
_FINDINGS = {
    "hooks-removed": "Hookwatch's hooks were removed",
    "hooks-disabled": "A setting switches the hooks off",
    "settings-broken": "Claude Code cannot load the hooks",
    "guard-fails": "The guard does not answer as it should",
    "policy-changed": "A device's policy file was changed",
    "unhooked": "Claude Code ran without hooks",
    "uninstalled": UNINSTALLED,
}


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
    """For the gravest rule that matched. One in monitor mode is on trial, and raises nothing."""
    severities = SEVERITIES[SEVERITIES.index(least) :]
    marks = (Review.TRUE, Review.FALSE)
    grave = [each for each in actions if each.severity in severities and each.review not in marks]
    events = judged_events(grave)
    titles = dict(
        DraftRule.objects.filter(slug__in={a.rule for a in grave}).values_list(
            "slug", "definition__title"
        )
    )
    for action in grave:
        event = events.get(action.key, Event({}))
        found = [
            (text(match, "severity"), text(match, "rule"), text(match, "title"))
            for match in event.matches
            if match.get("rule") in event.rules and not match.keys() & {"would", "exception"}
        ]
        if action.rule not in event.rules:  # A judgement, an external hook or a task decided.
            found.append((action.severity, action.rule, str(titles.get(action.rule, ""))))
        if found := [each for each in found if each[0] in severities]:
            severity, rule, title = max(found, key=lambda each: SEVERITIES.index(each[0]))
            about = f"{rule} {action.person}"
            yield Concern(Cause.RULE, about, severity, title or rule, what(action), action, rule)


def findings(actions: list[Action]) -> Iterator[Concern]:
    """What a device's own checks found. A CI runner is expected to go away."""
    found = [each for each in actions if each.kind == Action.Kind.FINDING]
    devices = device_ids(found)
    lasting = Device.objects.filter(retires_after=None).in_bulk(set(devices.values()))
    for action in found:
        if action.event != "uninstalled" or devices.get(action.key) in lasting:
            title = _FINDINGS.get(action.event, "A device's check failed")
            yield Concern(Cause.TAMPERING, title, Severity.HIGH, title, action.summary, action)


def blocked_but_ran(actions: list[Action]) -> Iterator[Concern]:
    suspects = [each for each in actions if each.verdict == Verdict.BLOCKED and each.has_run]
    events = judged_events(suspects)
    for action in suspects:  # A task may also hold a call back afterwards, and that is no fault.
        event = events.get(action.key)
        if action.kind == Action.Kind.TOOL and event and event.verdict == Verdict.BLOCKED:
            title = "A blocked call ran"
            yield Concern(Cause.RAN, title, Severity.CRITICAL, title, what(action), action)


def losses(actions: list[Action]) -> Iterator[Concern]:
    for action in actions:
        if loss := _LOSSES.get(Action.Kind(action.kind)):
            severity = Severity.HIGH if action.kind == Action.Kind.GAP else Severity.MEDIUM
            title = f"A device {loss}"
            yield Concern(Cause.PIPELINE, title, severity, title, action.summary, action)


def bursts(actions: list[Action], thresholds: Thresholds) -> Iterator[Concern]:
    window = timedelta(minutes=thresholds.burst_minutes)
    blocks = defaultdict(list)
    for action in sorted(actions, key=lambda action: action.happened_at):
        if action.verdict == Verdict.BLOCKED:
            blocks[action.person].append(action)
    groups = [group_of(Cause.BURST, person) for person in blocks]
    latest = unresolved().filter(group__in=groups).values("action")
    going_on = dict(Action.objects.filter(key__in=latest).values_list("person", "happened_at"))
    lately = _blocks_near(blocks, window)
    for person, new in blocks.items():
        own, rest = [], []
        for action in new:
            if person in going_on and abs(action.happened_at - going_on[person]) <= window:
                own.append(action)
                going_on[person] = max(going_on[person], action.happened_at)
            else:
                rest.append(action)
        if rest and lately[person] >= thresholds.burst_blocks:
            start, end = rest[0].happened_at - window, rest[-1].happened_at + window
            own += _crowded(person, start, end, window, thresholds.burst_blocks)
        for action in own:
            yield Concern(
                Cause.BURST, person, Severity.HIGH, "A burst of blocks", what(action), action
            )


def _blocks_near(blocks: dict[str, list[Action]], window: timedelta) -> Counter[str]:
    """One query says who has too few for a burst, which is nearly everyone."""
    if not (times := [action.happened_at for own in blocks.values() for action in own]):
        return Counter()
    near = Action.objects.filter(
        person__in=blocks,
        verdict=Verdict.BLOCKED,
        happened_at__range=(min(times) - window, max(times) + window),
    )
    return Counter(near.order_by().values_list("person", flat=True))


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
