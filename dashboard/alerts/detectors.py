"""Each detector takes the actions that have just changed, and finds those that need an alert."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from collector import agents
from collector.policy.match import SEVERITIES
from dashboard.activity.events import Event
from dashboard.activity.models import Action, Review, Severity, Verdict
from dashboard.alerts.models import Cause, Thresholds
from dashboard.alerts.raising import Detection, device_ids, group_of, unresolved
from dashboard.devices.models import Device
from dashboard.policies.rules.models import DraftRule
from dashboard.trail.models import Entry

UNINSTALLED = "Hookwatch was uninstalled"
BURST = "A burst of blocks"
_PRODUCT = agents.profile().PRODUCT_NAME
_LOSSES: dict[str, tuple[str, str]] = {
    Action.Kind.GAP: (Severity.HIGH, "A device lost events"),
    Action.Kind.UNREADABLE: (Severity.MEDIUM, "A device sent an unreadable event"),
}
_FINDINGS = {
    "hooks-removed": "Hookwatch's hooks were removed",
    "hooks-disabled": "A setting switches the hooks off",
    "settings-broken": f"{_PRODUCT} cannot load the hooks",
    "guard-fails": "The guard does not answer as it should",
    "policy-changed": "A device's policy file was changed",
    "unhooked": f"{_PRODUCT} ran without hooks",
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


def describe(action: Action) -> str:
    return f"{action.tool}: {action.short_summary}" if action.summary else action.tool


def by_severity(actions: list[Action], least: str) -> Iterator[Detection]:
    """Alert on the most severe rule that matched. A rule in monitor mode raises no alert."""
    severities = SEVERITIES[SEVERITIES.index(least) :]
    marks = (Review.TRUE, Review.FALSE)
    severe = [each for each in actions if each.severity in severities and each.review not in marks]
    events = judged_events(severe)
    rules = DraftRule.objects.filter(slug__in={action.rule for action in severe})
    titles = dict(rules.values_list("slug", "definition__title"))
    for action in severe:
        event = events.get(action.key, Event({}))
        found: list[tuple[str, str, str]] = [
            (match["severity"], match["rule"], match["title"])
            for match in event.matches
            if match["rule"] in event.rules and not match.keys() & {"would", "exception"}
        ]
        if action.rule not in event.rules:  # A judgement, an external hook or a task decided.
            found.append((action.severity, action.rule, str(titles.get(action.rule, ""))))
        if found := [each for each in found if each[0] in severities]:
            severity, rule, title = max(found, key=lambda each: SEVERITIES.index(each[0]))
            about, text = f"{rule} {action.person}", describe(action)
            yield Detection(Cause.RULE, about, severity, title or rule, text, action, rule)


def findings(actions: list[Action]) -> Iterator[Detection]:
    """Alert on what a device's own checks found, except that a CI runner has uninstalled."""
    found = [each for each in actions if each.kind == Action.Kind.FINDING]
    devices = device_ids(found)
    permanent = Device.objects.filter(retires_after=None).in_bulk(set(devices.values()))
    for action in found:
        if action.event != "uninstalled" or devices.get(action.key) in permanent:
            title = _FINDINGS.get(action.event, "A device's check failed")
            yield Detection(Cause.TAMPERING, title, Severity.HIGH, title, action.summary, action)


def blocked_but_ran(actions: list[Action]) -> Iterator[Detection]:
    suspects = [each for each in actions if each.verdict == Verdict.BLOCKED and each.has_run]
    events = judged_events(suspects)
    for action in suspects:  # A task may also block a call after it ran, which is expected.
        event = events.get(action.key)
        if action.kind == Action.Kind.TOOL and event and event.verdict == Verdict.BLOCKED:
            title = "A blocked call ran"
            yield Detection(Cause.RAN, title, Severity.CRITICAL, title, describe(action), action)


def losses(actions: list[Action]) -> Iterator[Detection]:
    for action in actions:
        if action.kind in _LOSSES:
            severity, title = _LOSSES[action.kind]
            yield Detection(Cause.PIPELINE, title, severity, title, action.summary, action)


def bursts(actions: list[Action], thresholds: Thresholds) -> Iterator[Detection]:
    """Add each block to its person's open burst, or else see whether it starts a new one."""
    window = timedelta(minutes=thresholds.burst_minutes)
    blocks = defaultdict(list)
    for action in sorted(actions, key=lambda action: action.happened_at):
        if action.verdict == Verdict.BLOCKED:
            blocks[action.person].append(action)
    groups = [group_of(Cause.BURST, person) for person in blocks]
    latest = unresolved().filter(group__in=groups).values("action")
    last_in_burst = dict(Action.objects.filter(key__in=latest).values_list("person", "happened_at"))
    recent = _blocks_near(blocks, window)
    for person, new in blocks.items():
        in_burst, rest, last = [], [], last_in_burst.get(person)
        for action in new:
            if last and abs(action.happened_at - last) <= window:
                in_burst.append(action)
                last = max(last, action.happened_at)
            else:
                rest.append(action)
        if rest and recent[person] >= thresholds.burst_blocks:
            start, end = rest[0].happened_at - window, rest[-1].happened_at + window
            in_burst += _find_burst(person, start, end, window, thresholds.burst_blocks)
        for action in in_burst:
            yield Detection(Cause.BURST, person, Severity.HIGH, BURST, describe(action), action)


def _blocks_near(blocks: dict[str, list[Action]], window: timedelta) -> Counter[str]:
    """Count each person's recent blocks in one query. Nearly all have too few for a burst."""
    if not (times := [action.happened_at for each in blocks.values() for action in each]):
        return Counter()
    near = Action.objects.filter(
        person__in=blocks,
        verdict=Verdict.BLOCKED,
        happened_at__range=(min(times) - window, max(times) + window),
    )
    return Counter(near.order_by().values_list("person", flat=True))


def _find_burst(
    person: str, start: datetime, end: datetime, window: timedelta, count: int
) -> list[Action]:
    """A burst starts with `count` blocks in one `window`, and ends when a `window` has none."""
    near = Action.objects.filter(
        person=person, verdict=Verdict.BLOCKED, happened_at__range=(start, end)
    )
    blocks = list(near.exclude(occurrences__cause=Cause.BURST).order_by("happened_at"))
    burst: list[Action] = []
    for at, block in enumerate(blocks):
        neighbours = burst[-1:] + blocks[at + count - 1 : at + count]
        if any(abs(block.happened_at - each.happened_at) <= window for each in neighbours):
            burst.append(block)
    return burst
