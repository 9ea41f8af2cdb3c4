"""The filters as the page shows them: those in use, and the values on offer."""

from collections import Counter
from dataclasses import dataclass, replace

from django.utils.http import urlencode

from dashboard.activity import counts
from dashboard.activity.filters import CHOICES, LABELS, NOT, FilterForm
from dashboard.activity.models import FACETS
from dashboard.activity.totals import Totals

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


@dataclass(frozen=True)
class Choice:
    """A value in a filter's menu, and the feed's filters with only it, and with all but it."""

    value: str
    count: int
    query: str
    excluding_query: str


@dataclass(frozen=True)
class Menu:
    choices: list[Choice]
    more: int  # Values for which the menu has no room.
    is_exact: bool  # Otherwise only the latest actions were counted.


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


def menu(form: FilterForm, facet: str, typed: str) -> Menu:
    """The commonest values that have `typed` in them, counted under all the other filters."""
    search = form.search
    others = replace(
        search,
        included={name: values for name, values in search.included.items() if name != facet},
        excluded={name: values for name, values in search.excluded.items() if name != facet},
    )
    found, is_exact = Totals(others).by_value(facet) if form.is_valid() else (Counter(), True)
    part = typed.strip().casefold()
    known = counts.known_values(facet) if part or not is_exact else found
    values = CHOICES.get(facet) or sorted(
        filter(None, known), key=lambda each: (-found[each], -known[each], each)
    )
    fitting = [value for value in values if part in value.casefold()]
    filters = {k: v for k, v in form.chosen.items() if k.removeprefix(NOT) != facet}

    def query(name: str, value: str) -> str:
        return urlencode(filters | {name: value}, doseq=True)

    choices = [
        Choice(value, found[value], query(facet, value), query(NOT + facet, value))
        for value in fitting[:MOST_OFFERED]
    ]
    return Menu(choices, len(fitting) - len(choices), is_exact)
