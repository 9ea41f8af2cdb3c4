"""Counts over time, laid out as bars."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cached_property
from math import ceil, log10

from django.utils.http import urlencode

from dashboard.trail import counts
from dashboard.trail.counts import Counts, Period
from dashboard.trail.models import Verdict
from dashboard.trail.tallies import ALL, DAY, GRAINS, HOUR, MINUTE

MOST_BARS = 100
MOST_TALLIES = 1500
STEPS = (
    MINUTE,
    2 * MINUTE,
    5 * MINUTE,
    15 * MINUTE,
    30 * MINUTE,
    HOUR,
    2 * HOUR,
    6 * HOUR,
    12 * HOUR,
    DAY,
)
NOTICED = (Verdict.BLOCKED.value, Verdict.ASKED.value, Verdict.FLAGGED.value)
LEAST_HEIGHT = 4  # In hundredths of a lane, so that one block among thousands still shows.


def stamp(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ").replace(":00Z", "Z")


def period_query(period: Period) -> str:
    ends = {"from": period.start, "to": period.end}
    return urlencode({name: stamp(end) for name, end in ends.items() if end not in Period()})


@dataclass(frozen=True)
class Bar:
    period: Period
    counts: Counts


@dataclass(frozen=True)
class Lane:
    """Each verdict's bars as one SVG path, in a box one unit wide for each bar and 100 high."""

    name: str
    top: int
    paths: dict[str, str]


@dataclass(frozen=True)
class Timeline:
    bars: list[Bar]

    @cached_property
    def lanes(self) -> list[Lane]:
        """Allowed calls outnumber the rest so far that they need a scale of their own."""
        return [
            self._lane("Blocked, asked and flagged", NOTICED),
            self._lane("Allowed", ("allowed",)),
        ]

    @property
    def data(self) -> list[list[int]]:
        """For the page's script: each bar's ends, and its counts."""
        return [[*bar.period, *(bar.counts[name] for name in Verdict.values)] for bar in self.bars]

    def _lane(self, name: str, verdicts: tuple[str, ...]) -> Lane:
        top = _round_up(max((sum(bar.counts[v] for v in verdicts) for bar in self.bars), default=0))
        paths = dict.fromkeys(verdicts, "")
        for place, bar in enumerate(self.bars):
            floor = 100.0
            for verdict in (each for each in verdicts if bar.counts[each]):
                height = max(100 * bar.counts[verdict] / top, LEAST_HEIGHT)
                paths[verdict] += f"M{place + 0.12} {floor:.1f}h.76v-{height:.1f}h-.76z"
                floor -= height
        return Lane(name, top, paths)


def timeline(period: Period, zone: tzinfo, facet: str = ALL, value: str = "") -> Timeline:
    """Bars start on the viewer's hours and days, as nearly as the tallies' grain allows."""
    length = period.end - period.start
    fitting = (each for each in STEPS if each >= GRAINS[facet][-1] and length <= each * MOST_BARS)
    step = next(fitting, DAY * ceil(length / DAY / MOST_BARS))
    grains = [each for each in GRAINS[facet] if step % each == 0]
    offset = period.moments[1].astimezone(zone).utcoffset() or timedelta(0)
    finest = min((each for each in grains if length <= each * MOST_TALLIES), default=grains[0])
    shift = round(offset.total_seconds() / finest) * finest
    grain = max(each for each in grains if shift % each == 0)

    period = period.widened(GRAINS[facet][-1])
    first = (period.start + shift) // step * step - shift
    bars = [
        Bar(Period(max(start, period.start), min(start + step, period.end)), Counter())
        for start in range(first, period.end, step)
    ]
    for place, found in counts.over_time(facet, value, period, grain, first, step):
        bars[place].counts.update(found)
    return Timeline(bars)


def _round_up(count: int) -> int:
    unit: int = 10 ** int(log10(count or 1))
    return next(each * unit for each in (1, 2, 3, 4, 5, 6, 8, 10) if each * unit >= count)
