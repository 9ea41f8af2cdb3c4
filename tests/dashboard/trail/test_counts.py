import random
from collections import Counter, defaultdict
from zoneinfo import ZoneInfo

from dashboard.feed.timeline import MOST_BARS, timeline
from dashboard.trail import counts
from dashboard.trail.counts import Period
from dashboard.trail.models import FACETS
from dashboard.trail.tallies import COUNTS, GRAINS, PAIR
from tests.support.history import START, jumble, some_period


def within(actions, period):
    return [each for each in actions if period.start <= each.happened_at.timestamp() < period.end]


def counted(actions):
    names = (name for each in actions for name in ("total", each.verdict, each.review))
    return Counter(name for name in names if name in COUNTS)


def value_of(action, facet):
    if facet == PAIR:
        return action.rule and f"{action.rule} {action.person}"
    return getattr(action, FACETS[facet]) if facet else ""


def test_the_tallies_of_any_period_equal_a_count_of_its_actions(trail):
    actions, chance = jumble(), random.Random(0)
    for period in (Period(), *(Period(*some_period(chance)) for _ in range(40))):
        for facet in GRAINS:
            own = defaultdict(list)
            for action in within(actions, period):
                if (value := value_of(action, facet)) or not facet:
                    own[value].append(action)
            assert counts.by_value(facet, period) == {value: counted(own[value]) for value in own}
    for facet in FACETS:
        assert counts.known_values(facet) == Counter(value_of(each, facet) for each in actions)


def test_each_bar_counts_the_actions_of_its_own_period(trail):
    actions, chance = jumble(), random.Random(0)
    periods = [Period(*some_period(chance)) for _ in range(30)]
    for period in (*periods, Period(START - 86400 * 40, START + 86400 * 9), Period(1, START * 9)):
        zone = ZoneInfo(chance.choice(["UTC", "Asia/Kolkata", "America/Los_Angeles"]))
        bars = timeline(period, zone).bars
        assert len(bars) <= MOST_BARS + 1
        assert bars[0].period.start <= period.start < period.end <= bars[-1].period.end
        assert [bar.counts for bar in bars] == [
            counted(within(actions, bar.period)) for bar in bars
        ]


def test_a_bar_of_a_day_starts_at_the_viewers_midnight(trail):
    zone = ZoneInfo("Asia/Tokyo")
    bars = timeline(Period(START, START + 60 * 86400), zone).bars
    assert {bar.period.moments[0].astimezone(zone).hour for bar in bars[1:]} == {0}
