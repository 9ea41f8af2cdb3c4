"""Rank the rules, people, projects and MCP servers of a period."""

from dataclasses import dataclass

from django.urls import reverse
from django.utils.http import urlencode

from dashboard.activity import counts
from dashboard.activity.counts import Counts, Period
from dashboard.activity.tallies import PAIR
from dashboard.console.timeline import RULE_VERDICTS

MOST_ROWS = 6
_PAGES = {"rule": "rule-activity", "person": "person"}


@dataclass(frozen=True)
class Row:
    """The counts for one rule, person, project or MCP server."""

    facet: str
    value: str
    counts: Counts

    @property
    def query(self) -> str:
        return urlencode({self.facet: self.value})

    @property
    def page(self) -> str:
        return reverse(_PAGES[self.facet], args=[self.value]) if self.facet in _PAGES else ""

    @property
    def matches(self) -> int:
        return sum(self.counts[verdict] for verdict in RULE_VERDICTS)

    @property
    def noise(self) -> int:
        return self.counts["false"] + self.counts["approved"]

    @property
    def noise_share(self) -> int:
        return round(100 * self.noise / max(self.matches, self.noise))


def of_facet(facet: str, period: Period) -> list[Row]:
    return [Row(facet, *each) for each in counts.by_value(facet, period).items()]


def rules_of(person: str, period: Period) -> list[Row]:
    pairs = counts.by_value(PAIR, period, value__endswith=f" {person}")
    return [Row("rule", pair.partition(" ")[0], found) for pair, found in pairs.items()]


def people_of(rule: str, period: Period) -> list[Row]:
    pairs = counts.by_value(PAIR, period, value__startswith=f"{rule} ")
    return [Row("person", pair.partition(" ")[2], found) for pair, found in pairs.items()]


def top(rows: list[Row]) -> list[Row]:
    """Rank by blocks, then by matches of any rule, and then by all actions."""

    def weight(row: Row) -> tuple[int, int, int, str]:
        return -row.counts["blocked"], -row.matches, -row.counts["total"], row.value

    return sorted(rows, key=weight)[:MOST_ROWS]


def noisiest(rules: list[Row]) -> list[Row]:
    noisy = [rule for rule in rules if rule.noise]
    return sorted(noisy, key=lambda rule: (-rule.noise, -rule.noise_share, rule.value))[:MOST_ROWS]
