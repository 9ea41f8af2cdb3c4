"""Keep running counts of actions, so that no page has to count them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from operator import attrgetter

from dashboard.activity.models import FACET_COLUMNS, FACETS, Action, Review, Tally, Verdict
from dashboard.trail import bulk

EVER, MINUTE, HOUR, DAY = 0, 60, 3600, 86400
ALL = ""
PAIR = "pair"  # A rule and a person, with a blank between them.
# Besides these, each value of every facet is counted for all time.
GRAINS = {
    ALL: (DAY, HOUR, MINUTE),
    **dict.fromkeys(("rule", "person", "project", "server", PAIR), (DAY, HOUR)),
}
COUNTS = ("total", *Verdict.values, Review.FALSE.value, Review.APPROVED.value)

_values_of = attrgetter(*FACET_COLUMNS)


Key = tuple[str, int, int, str]  # A facet, a grain, a start and a value.


def recount(before: Collection[Action], after: Collection[Action]) -> None:
    """Count `after` in place of `before`. The caller has locked the head."""
    ids = [action.id for action in (*before, *after)]
    bounds = min(ids, default=0), max(ids, default=0)
    changes = difference(before, after).items()
    bulk.add_to_tallies(COUNTS, ((*key, *row, *bounds) for key, row in changes if any(row)))


def drop_empty() -> None:
    """A tally that has fallen to nothing still holds a name."""
    Tally.objects.filter(total=0).delete()


def difference(before: Iterable[Action], after: Iterable[Action]) -> dict[Key, list[int]]:
    changes: Counter[tuple[int, tuple[str, ...]]] = Counter()
    for sign, actions in ((-1, before), (1, after)):
        for action in actions:
            minute = int(action.happened_at.timestamp()) // MINUTE * MINUTE
            changes[minute, _values_of(action)] += sign

    sums: dict[Key, list[int]] = defaultdict(lambda: [0] * len(COUNTS))
    for (minute, values), change in changes.items():
        if change:
            facets = dict(zip(FACETS, values, strict=True))
            own = ("total", facets["verdict"], facets["review"])
            places = [place for place, name in enumerate(COUNTS) if name in own]
            for key in _keys(minute, facets):
                counts = sums[key]
                for place in places:
                    counts[place] += change
    return sums


def _keys(minute: int, facets: dict[str, str]) -> Iterator[Key]:
    for facet, value in facets.items():
        yield facet, EVER, 0, value
    values = facets | {ALL: "", PAIR: facets["rule"] and f"{facets['rule']} {facets['person']}"}
    for facet, grains in GRAINS.items():
        if (value := values[facet]) or facet == ALL:
            for grain in grains:
                yield facet, grain, minute // grain * grain, value
