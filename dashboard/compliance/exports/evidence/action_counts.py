"""The numbers in a pack's report. They count the feed's rows, for the same period and filters."""

from collections import Counter, defaultdict
from datetime import date

from dashboard.activity import counts
from dashboard.activity.actions import Link
from dashboard.activity.models import Action
from dashboard.compliance.exports.selection import Selection
from dashboard.trail import reading


class ActionCounts:
    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.days: dict[date, Counter[str]] = defaultdict(Counter)  # Each day's verdicts.
        self.rules: Counter[str] = Counter()
        self.outside: set[int] = set()  # The entries of these actions that are outside the period.

        # Ids are in the order of arrival. What followed the checkpoint is not in the pack.
        signed = Link.objects.filter(entry__lt=selection.size).order_by("-action_id")
        last_signed = signed.values_list("action_id", flat=True).first() or 0
        every = counts.id_range(selection.search.period)
        for ids in reading.stretches(every.first_id, min(every.last_id, last_signed) + 1):
            self._count(ids)
            selection.progress(0, selection.size)  # So that it can be cancelled meanwhile.
        del self.rules[""]

    @property
    def verdicts(self) -> Counter[str]:
        return sum(self.days.values(), Counter[str]())

    def _count(self, ids: range) -> None:
        selection, found = self.selection, set()
        actions = selection.search.among(Action.objects.filter(id__range=(ids[0], ids[-1])))
        fields = ("id", "happened_at", "verdict", "rule")
        for id, happened_at, verdict, rule in actions.order_by().values_list(*fields):
            self.days[happened_at.astimezone(selection.zone).date()][verdict] += 1
            self.rules[rule] += 1
            found.add(id)
        logged = range(selection.first, selection.end)
        links = Link.objects.filter(action__gte=ids.start, action__lt=ids.stop)
        self.outside.update(
            seq
            for id, seq in links.values_list("action_id", "entry_id")
            if id in found and seq not in logged and seq < selection.size
        )
