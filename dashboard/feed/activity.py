"""The counts and the timeline of one period, for everyone or for one rule or person."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC
from functools import cached_property

from django.utils import timezone
from django.utils.http import urlencode

from dashboard.feed.timeline import NOTICED, Lane, Timeline, period_query, timeline
from dashboard.trail import counts
from dashboard.trail.counts import NEVER, Period
from dashboard.trail.filters import PeriodForm, zone_named
from dashboard.trail.models import Verdict
from dashboard.trail.tallies import ALL, DAY, HOUR, MINUTE

PRESETS = {"1h": "Last hour", "24h": "Last 24 hours", "7d": "Last 7 days", "30d": "Last 30 days"}


@dataclass(frozen=True)
class Activity:
    form: PeriodForm
    facet: str = ALL
    value: str = ""
    usual: int = DAY

    @cached_property
    def period(self) -> Period:
        """One that runs up to now starts on a whole hour or minute, which the tallies have."""
        self.form.is_valid()
        start, end = self.form.period
        now = int(timezone.now().timestamp())
        if not start:
            start = max(min(end, now) - self.usual, 0)
        elif end != NEVER or self.form.cleaned_data["from"] not in PRESETS:
            return Period(start, end)
        grain = HOUR if min(end, now) - start > 2 * HOUR else MINUTE
        return Period(start // grain * grain, end)

    @property
    def is_open(self) -> bool:
        return self.period.end == NEVER

    @property
    def preset(self) -> str:
        """The short spelling of the period, if it has one."""
        if not self.is_open:
            return ""
        usual = "24h" if self.usual == DAY else f"{self.usual // DAY}d"
        typed: str = self.form.cleaned_data["from"] if self.form.period.start else usual
        return typed if typed in PRESETS else ""

    @property
    def title(self) -> str:
        return PRESETS.get(self.preset, "")

    @property
    def presets(self) -> dict[str, str]:
        return PRESETS

    @property
    def scope(self) -> str:
        return urlencode({self.facet: self.value} if self.facet else {})

    @cached_property
    def query(self) -> str:
        """The feed's filters for exactly the rows that are counted."""
        return "&".join(filter(None, (period_query(self.period), self.scope)))

    @cached_property
    def verdicts(self) -> list[tuple[str, int]]:
        found = counts.by_value(self.facet, self.period, value=self.value).get(
            self.value, Counter()
        )
        return [
            (verdict, found[verdict])
            for verdict in (NOTICED if self.facet == "rule" else Verdict.values)
        ]

    @cached_property
    def shown(self) -> Period:
        start, end = self.period
        return Period(
            start, end if end != NEVER else max(int(timezone.now().timestamp()), start) + 1
        )

    @cached_property
    def timeline(self) -> Timeline:
        zone = zone_named(self.form.usual_zone) or UTC
        return timeline(self.shown, zone, self.facet, self.value)

    @property
    def lanes(self) -> list[Lane]:
        return self.timeline.lanes[: 1 if self.facet == "rule" else None]

    @property
    def wider(self) -> str:
        """The query for a period three times as long."""
        start, end = self.shown
        length, now = end - start, timezone.now().timestamp()
        wider = Period(max(start - length, 1), end + length if end + length < now else NEVER)
        return period_query(wider)
