"""A page of the feed, and what has happened to it since a browser last looked."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django import forms
from django.db.models import QuerySet

from dashboard.trail import log
from dashboard.trail.models import Action
from dashboard.trail.search import FilterForm

PAGE_SIZE = 100


class FeedForm(FilterForm):
    before = forms.IntegerField(required=False, min_value=1, max_value=2**53)

    def actions(self) -> QuerySet[Action]:
        actions = super().actions().defer("text")
        before = self.cleaned_data.get("before")
        return actions.filter(id__lt=before) if before else actions

    @property
    def filter_query(self) -> str:
        return urlencode(self.chosen) if self.is_valid() else ""


@dataclass(frozen=True)
class Rows:
    """`actions` are at least as new as the trail was at `size`, so a browser resumes from there."""

    size: int
    actions: list[Action]
    is_whole_page: bool = False
    has_older: bool = False


def page(form: FeedForm) -> Rows:
    size = log.size()
    actions = list(form.actions()[: PAGE_SIZE + 1])
    return Rows(size, actions[:PAGE_SIZE], is_whole_page=True, has_older=len(actions) > PAGE_SIZE)


def news(form: FeedForm, since: int, shown: list[int]) -> Rows:
    """The rows to merge into `shown`, for its newest `PAGE_SIZE` to equal a fresh page."""
    size = log.size()
    if size == since:
        return Rows(size, [])
    changed = Action.objects.filter(changed_seq__gte=since)
    matching = form.actions().filter(id__in=changed.values("id"))
    a_row_left = changed.filter(id__in=shown).exclude(id__in=matching.values("id")).exists()
    if a_row_left or size < since:  # The trail is shorter only after a restore from backup.
        return page(form)
    actions = list(matching[: PAGE_SIZE + 1])
    return Rows(size, actions[:PAGE_SIZE], has_older=len(actions) > PAGE_SIZE)
