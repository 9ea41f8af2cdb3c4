"""A page of the feed, and what has happened to it since a browser last looked."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from django import forms
from django.db.models import QuerySet
from django.db.models.lookups import Exact, GreaterThan, LessThan

from dashboard.proofs.pack import ERASED
from dashboard.trail import log
from dashboard.trail.filters import FilterForm
from dashboard.trail.lookups import Unindexed
from dashboard.trail.models import Action, Change, Verdict

PAGE_SIZE = 50
MOST_BLOCKS = 300  # That a browser keeps beside its page, after a flood pushed them off.


class FeedForm(FilterForm):
    before = forms.IntegerField(required=False, min_value=1, max_value=2**53)

    def actions(self) -> QuerySet[Action]:
        found = self.search.actions().order_by("-id")
        before = self.is_valid() and self.cleaned_data.get("before")
        return found.filter(id__lt=before) if before else found

    def among(self, actions: QuerySet[Action]) -> QuerySet[Action]:
        actions = self.search.among(actions)
        before = self.cleaned_data.get("before")
        return actions.filter(LessThan(Unindexed("id"), before)) if before else actions


@dataclass(frozen=True)
class Rows:
    """`actions` are at least as new as the trail was at `size`, so a browser resumes from there."""

    size: int
    actions: list[Action]
    is_whole_page: bool = False
    has_older: bool = False
    # New actions for which the page had no room. The newest blocks among them are sent anyway.
    skipped: int = 0
    skipped_blocks: int = 0
    blocks: list[Action] = field(default_factory=list)


def page(form: FeedForm) -> Rows:
    size = log.size()
    actions = list(form.actions()[: PAGE_SIZE + 1])
    return Rows(size, actions[:PAGE_SIZE], is_whole_page=True, has_older=len(actions) > PAGE_SIZE)


def news(form: FeedForm, since: int, shown: Collection[int], kept: Collection[int] = ()) -> Rows:
    """The rows to merge into `shown`, for its newest `PAGE_SIZE` to equal a fresh page.

    `kept` are the blocks that the browser holds beside its page.
    """
    size = log.size()
    if size == since:
        return Rows(size, [])
    if size < since:  # The trail is shorter only after a restore from backup.
        return page(form)
    if Change.objects.filter(kind=ERASED, entry__gte=since).exists():  # Rows may be gone.
        return page(form)
    changed = Action.objects.filter(changed_seq__gte=since).order_by(Unindexed("id").desc())
    matching = form.among(changed)
    ids = list(matching.values_list("id", flat=True)[: PAGE_SIZE + 1])
    own = Action.objects.filter(
        GreaterThan(Unindexed("changed_seq"), since - 1), id__in=[*shown, *kept]
    )
    touched = {action.id: action for action in own}
    on_page = touched.keys() & set(shown)
    if on_page and len(on_page) > form.among(Action.objects.filter(id__in=on_page)).count():
        rows = page(form)  # A row has left, and an older one takes its place.
    else:
        actions = list(Action.objects.filter(id__in=ids[:PAGE_SIZE]))
        rows = Rows(size, actions, has_older=len(ids) > PAGE_SIZE)
    rows = replace(rows, blocks=[touched[id] for id in kept if id in touched])
    return _with_skipped(rows, matching, max(shown, default=0)) if len(ids) > PAGE_SIZE else rows


def _with_skipped(rows: Rows, matching: QuerySet[Action], newest_shown: int) -> Rows:
    id = Unindexed("id")
    skipped = matching.filter(GreaterThan(id, newest_shown), LessThan(id, rows.actions[-1].id))
    blocks = skipped.filter(Exact(Unindexed("verdict"), Verdict.BLOCKED.value))
    return replace(
        rows,
        skipped=skipped.count(),
        skipped_blocks=blocks.count(),
        blocks=[*blocks[:MOST_BLOCKS], *rows.blocks],
    )
