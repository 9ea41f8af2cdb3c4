"""The feed's filter controls: a chip for each value in use, and a menu of values for each facet."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from django.utils.http import urlencode

from dashboard.activity import counts
from dashboard.activity.filters import NOT, FilterForm, without_facet
from dashboard.activity.models import FACETS
from dashboard.activity.search_counts import SearchCounts

MOST_OFFERED = 30


class Chip(NamedTuple):
    name: str  # The filter's name in a URL.
    value: str
    label: str = ""
    is_unknown: bool = False

    @property
    def is_excluded(self) -> bool:
        return self.name.startswith(NOT)

    @property
    def opposite(self) -> str:
        return self.name.removeprefix(NOT) if self.is_excluded else NOT + self.name


@dataclass(frozen=True)
class Choice:
    """A value in a filter's menu, with the queries that select it and that exclude it."""

    value: str
    count: int
    query: str
    excluding_query: str


class Menu(NamedTuple):
    choices: list[Choice]
    more: int  # Values for which the menu has no room.
    is_exact: bool  # Otherwise only the latest actions were counted.


def chips(form: FilterForm) -> list[Chip]:
    chosen, unknown = form.chosen, form.search.unknown
    found = [
        Chip(name, value, each.label, not each.choices and (facet, value) in unknown)
        for facet, each in FACETS.items()
        for name in (facet, NOT + facet)
        for value in chosen.get(name, ())
    ]
    return [*found, Chip("session", str(chosen["session"]))] if "session" in chosen else found


def menu(form: FilterForm, facet: str, typed: str) -> Menu:
    """The commonest values that have `typed` in them, counted under all the other filters."""
    filters = without_facet(form.chosen, facet)
    others = FilterForm(filters).search
    found, is_exact = SearchCounts(others).by_value(facet) if form.is_valid() else (Counter(), True)
    part = typed.strip().casefold()
    known = counts.known_values(facet) if part or not is_exact else found
    values = FACETS[facet].choices or sorted(
        filter(None, known), key=lambda each: (-found[each], -known[each], each)
    )
    fitting = [value for value in values if part in value.casefold()]

    def query(name: str, value: str) -> str:
        return urlencode(filters | {name: value}, doseq=True)

    choices = [
        Choice(value, found[value], query(facet, value), query(NOT + facet, value))
        for value in fitting[:MOST_OFFERED]
    ]
    return Menu(choices, len(fitting) - len(choices), is_exact)
