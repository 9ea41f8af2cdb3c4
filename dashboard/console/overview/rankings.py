"""Which rules, people, projects and MCP servers stand out in a period."""

from dataclasses import dataclass

from django.urls import reverse
from django.utils.http import urlencode

from dashboard.activity import counts
from dashboard.activity.counts import Counts, Period
from dashboard.activity.tallies import PAIR
from dashboard.console.feed.timeline import NOTICED

PLACES = 6
_PAGES = {"rule": "rule-activity", "person": "person"}


@dataclass(frozen=True)
class Place:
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
    def noticed(self) -> int:
        return sum(self.counts[verdict] for verdict in NOTICED)

    @property
    def noise(self) -> int:
        return self.counts["false"] + self.counts["approved"]

    @property
    def noise_share(self) -> int:
        return round(100 * self.noise / max(self.noticed, self.noise))


def places(facet: str, period: Period) -> list[Place]:
    return [Place(facet, *each) for each in counts.by_value(facet, period).items()]


def rules_of(person: str, period: Period) -> list[Place]:
    pairs = counts.by_value(PAIR, period, value__endswith=f" {person}")
    return [Place("rule", pair.partition(" ")[0], found) for pair, found in pairs.items()]


def people_of(rule: str, period: Period) -> list[Place]:
    pairs = counts.by_value(PAIR, period, value__startswith=f"{rule} ")
    return [Place("person", pair.partition(" ")[2], found) for pair, found in pairs.items()]


def top(places: list[Place]) -> list[Place]:
    """By blocks, then by all that a rule matched, and then by all actions."""

    def weight(place: Place) -> tuple[int, int, int, str]:
        return -place.counts["blocked"], -place.noticed, -place.counts["total"], place.value

    return sorted(places, key=weight)[:PLACES]


def noisiest(rules: list[Place]) -> list[Place]:
    noisy = [rule for rule in rules if rule.noise]
    return sorted(noisy, key=lambda rule: (-rule.noise, -rule.noise_share, rule.value))[:PLACES]
