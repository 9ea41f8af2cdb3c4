"""Keep running counts of actions, so that no page has to count them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from operator import attrgetter

from dashboard.trail import bulk
from dashboard.trail.models import FACETS, Action, Review, Verdict

EVER, MINUTE, HOUR, DAY = 0, 60, 3600, 86400
ALL = ""
PAIR = "pair"  # A rule and a person, with a blank between them.
# Besides these, each value of every facet is counted for all time.
GRAINS = {
    ALL: (DAY, HOUR, MINUTE),
    **dict.fromkeys(("rule", "person", "project", "server", PAIR), (DAY, HOUR)),
}
COUNTS = ("total", *Verdict.values, Review.FALSE.value, Review.APPROVED.value)

_values_of = attrgetter(*FACETS.values())


def recount(before: Iterable[Action], after: Iterable[Action]) -> None:
    """Count `after` in place of `before`. The caller has locked the head."""
    changes: Counter[tuple[int, tuple[str, ...]]] = Counter()
    ids: list[int] = []
    for sign, actions in ((-1, before), (1, after)):
        for action in actions:
            changes[int(action.happened_at.timestamp()) // MINUTE * MINUTE, _values_of(action)] += (
                sign
            )
            ids.append(action.id)

    sums: dict[tuple[str, int, int, str], list[int]] = defaultdict(lambda: [0] * len(COUNTS))
    for (minute, values), change in changes.items():
        if change:
            facets = dict(zip(FACETS, values, strict=True))
            own = ("total", facets["verdict"], facets["review"])
            places = [place for place, name in enumerate(COUNTS) if name in own]
            for key in _keys(minute, facets):
                counts = sums[key]
                for place in places:
                    counts[place] += change
    bounds = min(ids, default=0), max(ids, default=0)
    bulk.add_to_tallies(COUNTS, ((*key, *row, *bounds) for key, row in sums.items() if any(row)))


def _keys(minute: int, facets: dict[str, str]) -> Iterator[tuple[str, int, int, str]]:
    for facet, value in facets.items():
        yield facet, EVER, 0, value
    values = facets | {ALL: "", PAIR: facets["rule"] and f"{facets['rule']} {facets['person']}"}
    for facet, grains in GRAINS.items():
        if (value := values[facet]) or facet == ALL:
            for grain in grains:
                yield facet, grain, minute // grain * grain, value
