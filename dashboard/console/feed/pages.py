"""A page of the feed, and what has happened to it since a browser last looked."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.db.models.lookups import Exact, GreaterThan, GreaterThanOrEqual

from dashboard.activity.counts import Period
from dashboard.activity.filters import FilterForm
from dashboard.activity.following import ROWS
from dashboard.activity.lookups import Unindexed
from dashboard.activity.models import Action, Verdict
from dashboard.activity.positions import Position
from dashboard.activity.search import older_than
from dashboard.proofs.pack import ERASED
from dashboard.trail import reading

PAGE_SIZE = 50
MOST_BLOCKS = 300  # A browser shows this many above its table if they are not on its page.

# This keeps the database from scanning the index of times to find a few changed actions.
_NEWEST_FIRST = (Unindexed("happened_at").desc(), Unindexed("id").desc())
_IS_BLOCK = Q(Exact(Unindexed("verdict"), Verdict.BLOCKED.value))


class FeedForm(FilterForm):
    before = forms.CharField(label="Page", required=False)

    def clean_before(self) -> Position | None:
        """A position, or an action's id, which the first release put in its links."""
        if not (text := self.cleaned_data["before"]):
            return None
        if re.fullmatch(r"[0-9]{1,16}", text):
            nearest = Action.objects.filter(id__lte=int(text)).order_by("-id").first()
            time = nearest.happened_at if nearest else datetime.fromtimestamp(0, UTC)
            return Position(time, int(text))
        try:
            return Position.parse(text)
        except ValueError:
            raise ValidationError("This link does not lead to a page of the feed.") from None

    @property
    def position(self) -> Position | None:
        """The page holds the actions that are older than this."""
        return self.cleaned_data["before"] if self.is_valid() else None

    def among(self, actions: QuerySet[Action]) -> QuerySet[Action]:
        actions = self.search.among(actions)
        return actions.filter(older_than(self.position)) if self.position else actions


@dataclass(frozen=True)
class Rows:
    """`actions` reflect at least the first `size` entries, so a browser resumes from there."""

    size: int
    actions: list[Action]
    is_whole_page: bool = False
    has_older: bool = False
    skipped: int = 0  # New actions that newer ones pushed off the page before they were sent.
    # New blocks that were skipped, or arrived too late for this page, and the newest of them.
    unseen_blocks: int = 0
    blocks: list[Action] = field(default_factory=list)
    kept: list[Action] = field(default_factory=list)  # Blocks sent earlier, which have changed.

    @property
    def older(self) -> str:
        """The next page's `before`."""
        return str(self.actions[-1].position) if self.has_older and self.actions else ""


def page(form: FeedForm) -> Rows:
    size = ROWS.position()
    actions = form.search.newest(PAGE_SIZE + 1, form.position)
    return Rows(size, actions[:PAGE_SIZE], is_whole_page=True, has_older=len(actions) > PAGE_SIZE)


def news(
    form: FeedForm,
    since: int,
    shown: Collection[int],
    kept: Collection[int] = (),
    *,
    whole: bool = False,
) -> Rows:
    """Return the rows to merge into `shown`, so that its newest rows equal a fresh page.

    `kept` are the blocks that the browser holds above its table.
    """
    size = ROWS.position()
    if size < since:  # The trail is shorter only after a restore from backup.
        return page(form)
    # Rows leave a period such as the last hour with no new entry in the trail.
    if size == since and form.search.period == Period() and not whole:
        return Rows(size, [])

    own = Action.objects.filter(id__in=shown).order_by()
    columns = own.values_list("happened_at", "id", "changed_seq")
    seqs = {Position(time, id): seq for time, id, seq in columns}
    # A changed row's time may have moved back, so only the others show where the page ended.
    settled = [position for position, seq in seqs.items() if seq < since]
    last = min(settled or seqs, default=None) if len(shown) >= PAGE_SIZE else None
    changed = form.among(Action.objects.filter(changed_seq__gte=since)).order_by(*_NEWEST_FIRST)
    newest = [Position(*each) for each in changed.values_list("happened_at", "id")[: PAGE_SIZE + 1]]

    # An older row takes the place of one that has left the page, or may have.
    may_have_left = last is not None and min(seqs) not in settled
    if whole or may_have_left or form.among(own).count() < len(shown):
        rows = replace(page(form), size=size)
        merged = [action.position for action in rows.actions]
    else:
        merged = sorted({*seqs, *newest}, reverse=True)
        ids = [each.id for each in merged[:PAGE_SIZE] if each in newest]
        actions = list(Action.objects.filter(id__in=ids).order_by(*_NEWEST_FIRST))
        rows = Rows(size, actions, has_older=len(merged) > PAGE_SIZE)

    has_changed = Q(GreaterThanOrEqual(Unindexed("changed_seq"), since))
    off_page = {*shown, *kept} - {each.id for each in merged[:PAGE_SIZE]}
    rows = replace(rows, kept=list(Action.objects.filter(has_changed, _IS_BLOCK, id__in=off_page)))
    if not (rows.has_older and newest and newest[-1] < merged[PAGE_SIZE - 1]):
        return rows
    unseen = changed.filter(older_than(merged[PAGE_SIZE - 1])).exclude(id__in=[*shown, *kept])
    return _with_unseen(rows, unseen, last, _newly_judged(since, shown))


def _with_unseen(rows: Rows, unseen: QuerySet[Action], last: Position | None, is_new: Q) -> Rows:
    """Count what the browser missed. Rows older than its `last` never belonged on its page."""
    blocks = unseen.filter(_IS_BLOCK)
    if last:
        unseen, blocks = unseen.exclude(older_than(last)), blocks.filter(~older_than(last) | is_new)
    return replace(
        rows,
        skipped=unseen.count(),
        unseen_blocks=blocks.count(),
        blocks=list(blocks[:MOST_BLOCKS]),
    )


def _newly_judged(since: int, shown: Collection[int]) -> Q:
    has_new_id = Q(GreaterThan(Unindexed("id"), max(shown, default=0)))
    if reading.of_kind(ERASED).filter(seq__gte=since).exists():  # Its copies have old verdicts.
        return has_new_id
    return Q(judged_seq__gte=since) | (Q(judged_seq=None) & has_new_id)
