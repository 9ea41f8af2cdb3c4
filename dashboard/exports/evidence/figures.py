"""The report's figures. They count the feed's own rows, for the same period and filters."""

from collections import Counter, defaultdict
from datetime import date

from dashboard.exports.selection import Selection


class Figures:
    def __init__(self, selection: Selection) -> None:
        self.days: dict[date, Counter[str]] = defaultdict(Counter)  # Each day's verdicts.
        self.rules: Counter[str] = Counter()
        self.outside: set[int] = set()  # Their entries that were not logged in the period.
        logged = range(selection.first, selection.end)
        for rows in selection.feed_rows():
            for action, seqs in rows:
                # An action that arrived after the checkpoint cannot be in the pack.
                if signed := [seq for seq in seqs if seq < selection.size]:
                    day = action.happened_at.astimezone(selection.zone).date()
                    self.days[day][action.verdict] += 1
                    self.rules[action.rule] += 1
                    self.outside.update(seq for seq in signed if seq not in logged)
            selection.progress(0, max(len(logged), 1))
        del self.rules[""]

    @property
    def verdicts(self) -> Counter[str]:
        return sum(self.days.values(), Counter[str]())
