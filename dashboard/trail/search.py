"""Find the actions that match some filters, without reading the others."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.db import connection
from django.db.models import Exists, F, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Lower, Replace
from django.db.models.lookups import Contains, GreaterThanOrEqual, In, LessThan

from dashboard.trail import counts, trigrams
from dashboard.trail.counts import Period
from dashboard.trail.lookups import HasTrigrams, Unindexed
from dashboard.trail.models import FACETS, Action, Words
from dashboard.trail.terms import SHORTEST

MOST_LEADING_VALUES = 20
_TIME, _SESSION = "time", "session"


@dataclass(frozen=True)
class Search:
    terms: list[str] = field(default_factory=list)
    period: Period = field(default_factory=Period)
    included: dict[str, list[str]] = field(default_factory=dict)
    excluded: dict[str, list[str]] = field(default_factory=dict)
    session: str = ""

    def among(self, actions: QuerySet[Action]) -> QuerySet[Action]:
        """Those of a few `actions` that match."""
        return actions.filter(*self._conditions(), *self._reading(self.terms))

    def actions(self, before: int | None = None) -> QuerySet[Action]:
        """All that match, newest first. Whatever picks out the fewest leads the way."""
        sizes = {
            facet: sum(values.values())
            for facet, values in self._permitted.items()
            if len(values) <= MOST_LEADING_VALUES
        }
        first, last = 0, (before or 2**63) - 1
        if self.period != Period():
            extent = counts.extent(self.period)
            first, last = extent.first_id, min(extent.last_id, last)
            if 4 * extent.total <= last - first:  # Some arrived long after they happened.
                sizes[_TIME] = extent.total
        if self.session:
            sizes = {_SESSION: 1}
        leader = min(sizes, key=sizes.__getitem__, default="")

        if any(len(term) >= SHORTEST for term in self.terms):
            plan = trigrams.plan(self.terms)
            if not leader or plan.found < sizes[leader]:
                return self._by_text(plan.trigrams, first, last)
        found = Action.objects.filter(*self._conditions(leader), *self._reading(self.terms))
        if leader == _TIME:
            return found.filter(LessThan(Unindexed("id"), last + 1)).order_by(
                Unindexed("id").desc()
            )
        return found.filter(id__gte=first, id__lte=last)

    def _by_text(self, trigrams: list[str], first: int, last: int) -> QuerySet[Action]:
        has_all = [_has(term, F("words__text"), F("reference")) for term in self.terms]
        found = Action.objects.filter(
            *has_all, *self._conditions(), words__pk__gte=first, words__pk__lte=last
        )
        if connection.vendor == "sqlite":  # PostgreSQL's index serves `contains` itself.
            found = found.filter(HasTrigrams(F("words__text"), trigrams))
        return found.order_by(F("words__pk").desc())

    @cached_property
    def unknown(self) -> set[tuple[str, str]]:
        """Each facet and value that is named, and that no action has."""
        return {
            (facet, value)
            for named in (self.included, self.excluded)
            for facet, values in named.items()
            for value in values
            if not self._spellings(facet, [value])
        }

    @cached_property
    def _known(self) -> dict[str, dict[str, int]]:
        return {facet: counts.known_values(facet) for facet in {*self.included, *self.excluded}}

    def _spellings(self, facet: str, values: list[str]) -> list[str]:
        wanted = {value.casefold() for value in values}
        return [value for value in self._known[facet] if value.casefold() in wanted]

    @cached_property
    def _permitted(self) -> dict[str, dict[str, int]]:
        permitted = {}
        for facet, known in self._known.items():
            values = (
                self._spellings(facet, self.included[facet]) if facet in self.included else known
            )
            barred = self._spellings(facet, self.excluded.get(facet, []))
            permitted[facet] = {value: known[value] for value in values if value not in barred}
        return permitted

    def _conditions(self, leader: str = "") -> list[Any]:
        def column(name: str, leads: bool) -> Any:
            return F(name) if leads else Unindexed(name)

        conditions: list[Any] = []
        for facet, permitted in self._permitted.items():
            own = column(FACETS[facet], facet == leader)
            if facet in self.included or facet == leader:
                conditions.append(In(own, list(permitted)))
            else:
                conditions.append(~Q(In(own, self._spellings(facet, self.excluded[facet]))))
        if self.period != Period():
            time, (start, end) = column("happened_at", leader == _TIME), self.period.moments
            conditions += GreaterThanOrEqual(time, start), LessThan(time, end)
        if self.session:
            conditions.append(In(column("session", leader == _SESSION), [self.session]))
        return conditions

    @staticmethod
    def _reading(terms: list[str]) -> list[Exists]:
        has_all = [_has(term, F("text"), OuterRef("reference")) for term in terms]
        return [Exists(Words.objects.filter(*has_all, pk=OuterRef("id")))] if terms else []


def _has(term: str, text: F, reference: F) -> Q:
    """The text includes a refusal's reference, which is random and so counts only as a whole.

    Otherwise a search for `404` would find whichever action happened to get 7F404C2B.
    """
    folded_reference = Lower(reference)
    the_rest = Replace(text, folded_reference, output_field=TextField())  # type: ignore[arg-type]
    return Q(Contains(text, term)) & (
        Q(In(folded_reference, ["", term])) | Q(Contains(the_rest, term))
    )
