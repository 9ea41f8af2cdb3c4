"""The pack's readable report: one page of HTML that needs no other file, and prints."""

from collections import Counter, defaultdict
from datetime import UTC, date, timedelta, tzinfo
from math import ceil
from typing import Any

from django.template.loader import render_to_string
from django.utils import timezone

from dashboard.exports.evidence.controls import CONTROLS
from dashboard.exports.evidence.summary import QUARTER_HOUR, Summary
from dashboard.trail.filters import zone_named
from dashboard.trail.models import Checkpoint, Entry, Verdict, moment_of

WIDTH, HEIGHT, MOST_BARS = 640, 90, 100
STOPS = (Verdict.BLOCKED.value, Verdict.ASKED.value, Verdict.FLAGGED.value)


def render(summary: Summary, signed: Checkpoint, actor: str) -> str:
    selection = summary.selection
    zone = zone_named(selection.period.get("zone", "")) or UTC
    days = _by_day(summary, zone)
    totals = sum(days.values(), Counter[str]())
    rules = summary.rules.most_common(12)
    context = {
        "summary": summary,
        "selection": selection,
        "signed": signed,
        "actor": actor,
        "made_at": timezone.now(),
        "oldest": Entry.objects.order_by("seq").first(),
        "zone": zone,
        "is_provable": summary.disclosure.selector is not None,
        "is_open": not selection.stop or selection.stop > selection.head.at,
        "totals": [(verdict, totals[verdict]) for verdict in Verdict.values],
        "charts": {
            "Blocked, asked and flagged": _chart(days, STOPS),
            "Allowed": _chart(days, (Verdict.ALLOWED.value,)),
        },
        "rules": [(rule, count, max(round(300 * count / rules[0][1]), 1)) for rule, count in rules],
        "kinds": sorted(summary.kinds.items()),
        "policies": summary.policies().defer("document"),
        "controls": CONTROLS,
        **summary.tables,
    }
    return render_to_string("compliance/report.html", context)


def _by_day(summary: Summary, zone: tzinfo) -> dict[date, Counter[str]]:
    days: dict[date, Counter[str]] = defaultdict(Counter)
    for quarter, counts in summary.verdicts.items():
        days[moment_of(quarter * QUARTER_HOUR).astimezone(zone).date()] += counts
    start, stop = summary.selection.start, summary.selection.stop
    if days and start and stop:  # The charts span the period, with its empty days.
        for at in (start, stop - 1):
            days.setdefault(moment_of(at).astimezone(zone).date(), Counter())
    return days


def _chart(days: dict[date, Counter[str]], verdicts: tuple[str, ...]) -> dict[str, Any] | None:
    if not any(counts[each] for counts in days.values() for each in verdicts):
        return None
    first, last = min(days), max(days)
    step = ceil(((last - first).days + 1) / MOST_BARS)
    columns: dict[int, Counter[str]] = defaultdict(Counter)
    for day, counts in days.items():
        columns[(day - first) // timedelta(step)] += Counter(
            {each: counts[each] for each in verdicts}
        )
    most, width = max(each.total() for each in columns.values()), WIDTH / (max(columns) + 1)
    bars = []
    for place, counts in columns.items():
        top = float(HEIGHT)
        for verdict in filter(counts.get, verdicts):
            top -= (height := HEIGHT * counts[verdict] / most)
            thickness = min(0.8 * width, 40)
            left = (place + 0.5) * width - thickness / 2
            bars.append((verdict, *(f"{each:.1f}" for each in (left, top, thickness, height))))
    return {"bars": bars, "most": most, "first": first, "last": last, "step": step}
