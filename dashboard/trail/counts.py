"""How many actions a period holds: from the coarsest tallies that fit, and its ragged ends."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from math import ceil
from typing import Any, NamedTuple, Self

from django.db.models import Count, F, Max, Min, QuerySet, Sum, Value
from django.db.models.functions import Concat

from dashboard.trail.lookups import Unindexed
from dashboard.trail.models import FACETS, Action, Tally
from dashboard.trail.tallies import ALL, COUNTS, DAY, EVER, GRAINS, MINUTE, PAIR

Counts = Counter[str]  # By the names in `COUNTS`.

NEVER = 376_200 * DAY  # Later than any action.


class Period(NamedTuple):
    """In seconds since 1970. It holds its start, and not its end."""

    start: int = 0
    end: int = NEVER

    @classmethod
    def between(cls, start: datetime | None, end: datetime | None) -> Self:
        return cls(ceil(start.timestamp()) if start else 0, ceil(end.timestamp()) if end else NEVER)

    @property
    def moments(self) -> tuple[datetime, datetime]:
        return datetime.fromtimestamp(self.start, UTC), datetime.fromtimestamp(self.end, UTC)

    def widened(self, grain: int) -> "Period":
        return Period(self.start // grain * grain, -(-self.end // grain) * grain)


class Extent(NamedTuple):
    """At most `total` actions, whose ids are all from `first_id` to `last_id`."""

    total: int
    first_id: int
    last_id: int


def known_values(facet: str) -> dict[str, int]:
    """Each value that some action has, blank included, with the number that have it."""
    tallies = Tally.objects.filter(facet=facet, grain=EVER, start=0, total__gt=0)
    return dict(tallies.values_list("value", "total"))


def extent(period: Period) -> Extent:
    pieces = _pieces(period.widened(MINUTE), GRAINS[ALL])
    found = [
        _tallies(ALL, *piece).aggregate(n=Sum("total"), first=Min("first_id"), last=Max("last_id"))
        for piece in pieces
    ]
    filled = [(each["n"], each["first"], each["last"]) for each in found if each["n"]]
    totals, firsts, lasts = zip(*filled or [(0, 0, 0)], strict=True)
    return Extent(sum(totals), min(firsts), max(lasts))


def by_value(facet: str, period: Period, **lookups: str) -> dict[str, Counts]:
    """The counts for each value of `facet`. `lookups` narrow down the `value`."""
    found: dict[str, Counts] = defaultdict(Counter)
    sums = [Sum(name) for name in COUNTS]
    for grain, piece in _pieces(period, GRAINS[facet]):
        if grain:
            tallies = _tallies(facet, grain, piece).filter(**lookups)
            rows = tallies.annotate(each=Unindexed("value")).values_list("each").annotate(*sums)
            for value, *counts in rows:
                found[value].update(dict(zip(COUNTS, counts, strict=True)))
        else:
            actions = _actions(facet, piece).filter(**lookups)
            for value, *names, n in actions.values_list("value", "verdict", "review").annotate(
                n=Count("*")
            ):
                found[value].update({name: n for name in ("total", *names) if name in COUNTS})
    return {value: counts for value, counts in found.items() if counts["total"]}


def over_time(
    facet: str, value: str, period: Period, grain: int, first: int, step: int
) -> Iterator[tuple[int, Counts]]:
    """Counts by their number of `step`s from `first`, from tallies no coarser than `grain`.

    The period must be whole in the facet's finest grain.
    """
    for piece in _pieces(period, [each for each in GRAINS[facet] if each <= grain]):
        tallies = (
            _tallies(facet, *piece).filter(value=value).annotate(place=(F("start") - first) / step)
        )
        for place, *counts in tallies.values_list("place").annotate(*map(Sum, COUNTS)):
            yield place, Counter(dict(zip(COUNTS, counts, strict=True)))


def _pieces(period: Period, grains: Sequence[int]) -> Iterator[tuple[int, Period]]:
    """The period in parts, each with the grain that it is whole in, or else 0."""
    if period.start >= period.end:
        return
    if not grains:
        yield 0, period
        return
    grain, *finer = grains
    start, end = -(-period.start // grain) * grain, period.end // grain * grain
    if start >= end:
        yield from _pieces(period, finer)
        return
    yield from _pieces(Period(period.start, start), finer)
    yield grain, Period(start, end)
    yield from _pieces(Period(end, period.end), finer)


def _tallies(facet: str, grain: int, period: Period) -> QuerySet[Tally]:
    return Tally.objects.filter(
        facet=facet, grain=grain, start__gte=period.start, start__lt=period.end
    )


def _actions(facet: str, period: Period) -> QuerySet[Any]:
    start, end = period.moments
    actions = Action.objects.filter(happened_at__gte=start, happened_at__lt=end).order_by()
    if facet == ALL:
        return actions.annotate(value=Value(""))
    if facet == PAIR:
        return actions.exclude(rule="").annotate(value=Concat("rule", Value(" "), "person"))
    return actions.annotate(value=Unindexed(FACETS[facet])).exclude(value="")
