"""The filters as the page shows them: those in use, and the values on offer."""

from dataclasses import dataclass

from dashboard.trail import counts
from dashboard.trail.filters import CHOICES, LABELS, NOT, FilterForm
from dashboard.trail.models import FACETS

MOST_OFFERED = 30


@dataclass(frozen=True)
class Chip:
    facet: str
    value: str
    is_excluded: bool
    is_unknown: bool = False

    @property
    def label(self) -> str:
        return LABELS.get(self.facet, self.facet.title())

    @property
    def name(self) -> str:
        return NOT * self.is_excluded + self.facet

    @property
    def opposite(self) -> str:
        return NOT * (not self.is_excluded) + self.facet


def chips(form: FilterForm) -> list[Chip]:
    chosen = form.chosen
    unknown = form.search.unknown
    found = [
        Chip(facet, value, is_excluded, facet not in CHOICES and (facet, value) in unknown)
        for facet in FACETS
        for is_excluded in (False, True)
        for value in chosen.get(NOT * is_excluded + facet, ())
    ]
    return [*found, Chip("session", chosen["session"], False)] if "session" in chosen else found


def offered(facet: str, typed: str) -> tuple[list[tuple[str, int]], int]:
    """The commonest values that have `typed` in them, with their counts, and how many more do."""
    known = counts.known_values(facet)
    values = CHOICES.get(facet) or sorted(
        filter(None, known), key=lambda each: (-known[each], each)
    )
    fitting = [value for value in values if typed.strip().casefold() in value.casefold()]
    return [(value, known.get(value, 0)) for value in fitting[:MOST_OFFERED]], len(
        fitting[MOST_OFFERED:]
    )
