"""Write the feed's "Ended after…" rows, which give a session's totals each time that it ends.

A session can be resumed and ended many times, and events can arrive after an end. So a session that
has ended keeps running totals. An end row shows those totals, less what happened after that end.
An update therefore reads only the actions from its earliest change onwards.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from django.template.defaultfilters import pluralize

from dashboard.activity.events import digest
from dashboard.activity.models import Action, FirstTouch, Outcome, Session, Verdict
from dashboard.core.display import duration_text
from dashboard.trail import bulk

_NEVER = datetime.max.replace(tzinfo=UTC)


class Counted(NamedTuple):
    """The columns of an action that the totals depend on."""

    happened_at: datetime
    kind: str
    verdict: str
    outcome: str
    files: tuple[str, ...]


def update(
    keys: Iterable[str], before: Iterable[Action], after: Iterable[Action], seq: int
) -> None:
    """Bring these sessions' end rows up to date, now that `after` has replaced `before`."""
    old, new = _by_session(before), _by_session(after)
    for session in Session.objects.filter(key__in={*keys, *old}, has_figures=True):
        removed, added = old[session.key] - new[session.key], new[session.key] - old[session.key]
        # An end row that was rebuilt has lost its totals, even if nothing else changed.
        end_rows = [each for each in new[session.key] if each.kind == Action.Kind.FIGURES]
        if not session.is_counted or not _adjust_totals(session, removed, added):
            _count_all(session)
            _write_end_rows(session, session.started_at, seq)
        elif times := [each.happened_at for each in (*removed, *added, *end_rows)]:
            _write_end_rows(session, min(times), seq)
        session.save(update_fields=["is_counted", "calls", "blocks", "files", "named_files"])


def _by_session(actions: Iterable[Action]) -> dict[str, Counter[Counted]]:
    counted: dict[str, Counter[Counted]] = defaultdict(Counter)
    for each in actions:
        row = Counted(each.happened_at, each.kind, each.verdict, each.outcome, tuple(each.files))
        counted[each.session][row] += 1
    return counted


def _count_all(session: Session) -> None:
    rows = Action.objects.filter(session=session.key).order_by().values_list(*Counted._fields)
    actions = Counter(Counted._make((*columns, tuple(files))) for *columns, files in rows)
    FirstTouch.objects.filter(session=session.key).delete()
    session.is_counted = True
    session.calls = session.blocks = session.files = session.named_files = 0
    _adjust_totals(session, Counter(), actions)


def _adjust_totals(session: Session, removed: Counter[Counted], added: Counter[Counted]) -> bool:
    """Return False if a file has lost its first touch. Only a full count can find the next one."""
    lost, gained = _first_touches(session, removed), _first_touches(session, added)
    known = {key: each.at for key, each in FirstTouch.objects.in_bulk({*lost, *gained}).items()}
    for key, touch in lost.items():
        if known.get(key) == touch.at and (key not in gained or touch.at < gained[key].at):
            return False
    earlier = [touch for key, touch in gained.items() if touch.at < known.get(key, _NEVER)]
    bulk.save(earlier, replacing=True)
    new = Counter(touch.is_certain for key, touch in gained.items() if key not in known)
    session.files += new[True]
    session.named_files += new[False]
    changes = added.copy()
    changes.subtract(removed)
    session.calls += sum(n for each, n in changes.items() if each.kind == Action.Kind.TOOL)
    session.blocks += sum(n for each, n in changes.items() if each.verdict == Verdict.BLOCKED)
    return True


def _first_touches(session: Session, actions: Iterable[Counted]) -> dict[str, FirstTouch]:
    """Each file gets two: for the first call that names it, and for the first that succeeds."""
    touches = (
        FirstTouch(digest(session.key, is_certain, path), session.key, is_certain, each.happened_at)
        for each in sorted(actions, reverse=True)
        for path in each.files
        for is_certain in {False, each.outcome == Outcome.RAN}
    )
    return {touch.key: touch for touch in touches}


def _write_end_rows(session: Session, since: datetime, seq: int) -> None:
    recent = Action.objects.filter(session=session.key, happened_at__gte=since)
    recent = recent.order_by("happened_at")
    if not (end_rows := list(recent.filter(kind=Action.Kind.FIGURES))):
        return
    start = end_rows[0].happened_at
    later = list(recent.filter(happened_at__gt=start).values_list("happened_at", "kind", "verdict"))
    later_touches = FirstTouch.objects.filter(session=session.key, at__gt=start).order_by("at")
    touches = list(later_touches.values_list("at", "is_certain"))
    totals_and_times = {
        "call": (session.calls, [at for at, kind, _ in later if kind == Action.Kind.TOOL]),
        "block": (session.blocks, [at for at, _, verdict in later if verdict == Verdict.BLOCKED]),
        "file": (session.files, [at for at, is_certain in touches if is_certain]),
        "named": (session.named_files, [at for at, is_certain in touches if not is_certain]),
    }
    changed = []
    for row in end_rows:
        counts = {
            noun: total - (len(times) - bisect_right(times, row.happened_at))
            for noun, (total, times) in totals_and_times.items()
        }
        possible = counts.pop("named") - counts["file"]
        listed = ", ".join(f"{count:,} {noun}{pluralize(count)}" for noun, count in counts.items())
        duration = duration_text(row.happened_at - session.started_at)
        summary = f"Ended after {duration}: {listed} touched"
        if possible:
            summary += f", {possible:,} possibly touched"
        if summary != row.summary:
            row.summary, row.changed_seq = summary, seq
            changed.append(row)
    bulk.save(changed, replacing=True)
