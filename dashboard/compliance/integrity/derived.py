"""Check that what the pages show is what the entries say. Each step reads one snapshot."""

from collections.abc import Callable, Iterator
from operator import attrgetter

from django.db.models import Count, Min

from dashboard.activity import actions, counts, tallies
from dashboard.activity.counts import Period
from dashboard.activity.events import DEVICE_KINDS
from dashboard.activity.models import FACET_COLUMNS, FACETS, Action, Tally, Words
from dashboard.activity.tallies import COUNTS, DAY, EVER
from dashboard.compliance.audit import search
from dashboard.compliance.integrity.record import Mismatch
from dashboard.trail import bulk
from dashboard.trail.models import Change
from dashboard.trail.reading import Stored

ACTIONS_PER_STEP = 300
CURE = "Run `hookwatch-server rebuild` to repair it."
_COLUMNS = [field.attname for field in Action._meta.concrete_fields if field.name != "changed_seq"]
_CHANGE_COLUMNS = ("kind", "actor", "at", "place")


def check_links(entries: list[Stored]) -> None:
    """No entry may be hidden from the feed or the audit log."""
    whole = [entry for entry in entries if entry.body]
    within = {"entry__gte": entries[0].seq, "entry__lte": entries[-1].seq}
    links = set(actions.Link.objects.filter(**within).values_list("entry_id", "action__key"))
    changes = Change.objects.filter(**within).select_related("entry").in_bulk()
    for entry in whole:
        if entry.kind in DEVICE_KINDS:
            is_right = all((entry.seq, key) in links for key in entry.read_header()["action"])
        else:
            is_right = entry.seq in changes and _is_as_derived(changes[entry.seq])
        if not is_right:
            raise Mismatch(
                f"Entry {entry.seq} is intact, but is shown wrongly or not at all. {CURE}"
            )
    # A new version may word an entry differently, so this is corrected and not reported.
    search.refresh(changes.values())


def _is_as_derived(change: Change) -> bool:
    due = actions.change_of(change.entry, change.entry.read_body())
    return all(getattr(change, name) == getattr(due, name) for name in _CHANGE_COLUMNS)


def check_actions(progress: Callable[[int], None]) -> None:
    last = 0
    while True:
        with bulk.snapshot():
            stored = list(Action.objects.filter(id__gt=last).order_by("id")[:ACTIONS_PER_STEP])
            if not stored:
                return
            _compare(stored)
        progress(last := stored[-1].id)


def _compare(stored: list[Action]) -> None:
    ids = {action.key: action.id for action in stored}
    worked_out = actions.worked_out(actions.stories_of(ids), ids, actions.marks_of(ids))
    due = {action.key: (action, words) for action, words in worked_out}
    indexed = dict(Words.objects.filter(pk__in=ids.values()).values_list("pk", "text"))
    for action in stored:
        if action.key not in due:
            raise Mismatch(f"The feed's row {action.id} has no entry behind it. {CURE}")
        right, words = due[action.key]
        if action.kind == Action.Kind.FIGURES:  # It is counted from the session's other rows.
            right.summary = action.summary
        wrong = [name for name in _COLUMNS if getattr(action, name) != getattr(right, name)]
        if wrong := wrong + ["search text"] * (indexed.get(action.id) != words):
            raise Mismatch(
                f"The {wrong[0]} of action {action.key} does not match its entries. {CURE}"
            )


def check_tallies() -> None:
    for day in _days():
        with bulk.snapshot():
            start, end = day.moments
            own = Action.objects.filter(happened_at__gte=start, happened_at__lt=end).order_by()
            due = tallies.difference((), own.only("happened_at", *FACET_COLUMNS).iterator())
            kept = {
                (facet, grain, each.start, each.value): list(attrgetter(*COUNTS)(each))
                for facet, grains in tallies.GRAINS.items()
                for grain in grains
                for each in Tally.objects.filter(
                    facet=facet, grain=grain, start__range=(day.start, day.end - 1)
                )
                if any(attrgetter(*COUNTS)(each))
            }
        if kept != {key: row for key, row in due.items() if key[1] != EVER}:
            raise Mismatch(f"The counts for {start:%Y-%m-%d} do not match its actions. {CURE}")
    for facet, column in zip(FACETS, FACET_COLUMNS, strict=True):
        with bulk.snapshot():
            counted = dict(Action.objects.order_by().values_list(column).annotate(n=Count("*")))
            if counted != counts.known_values(facet):
                raise Mismatch(f"The counts by {facet} do not match the actions. {CURE}")


def _days() -> Iterator[Period]:
    """Those that have an action or a count."""
    starts = set(Tally.objects.filter(grain=DAY).values_list("start", flat=True).distinct())
    rest = Period()
    while first := Action.objects.filter(happened_at__gte=rest.moments[0]).aggregate(
        at=Min("happened_at")
    )["at"]:
        starts.add(start := int(first.timestamp()) // DAY * DAY)
        rest = Period(start + DAY)
    return (Period(start, start + DAY) for start in sorted(starts))
