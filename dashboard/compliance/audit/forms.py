from collections.abc import Iterator

from django import forms
from django.http import QueryDict
from django.utils.http import urlencode

from dashboard.activity.filters import PERIOD, PeriodForm
from dashboard.activity.models import Change
from dashboard.activity.search_terms import parse_terms
from dashboard.compliance.audit import search
from dashboard.compliance.audit.kinds import CATEGORIES

FILTERS = ("q", "about", "actor", *PERIOD)


class LogForm(PeriodForm):
    q = forms.CharField(label="Search", required=False, max_length=500, widget=forms.SearchInput)
    about = forms.ChoiceField(
        label="Category",
        required=False,
        choices=[("", "All"), *((name, name) for name in CATEGORIES)],
    )
    actor = forms.CharField(label="Who", required=False, max_length=254)
    before = forms.IntegerField(required=False, min_value=0, max_value=2**53)
    entry = forms.IntegerField(required=False, min_value=0, max_value=2**53)

    @property
    def chosen(self) -> QueryDict:
        """The valid filters that are in use, spelled so that a link means the same later."""
        self.is_valid()
        values = {name: value for name in FILTERS if (value := self.cleaned_data.get(name))}
        return QueryDict(urlencode(values))

    def changes(self) -> Iterator[Change]:
        """An invalid filter matches nothing."""
        if not self.is_valid():
            return iter(())
        asked, (start, end) = self.cleaned_data, self.period
        changes = Change.objects.filter(at__gte=1000 * start, at__lt=1000 * end)
        if asked["about"]:
            changes = changes.filter(kind__in=CATEGORIES[asked["about"]])
        if asked["actor"]:
            changes = changes.filter(actor__iexact=asked["actor"])
        if asked["before"] is not None:
            changes = changes.filter(place__lt=asked["before"])
        return search.matching(changes, parse_terms(asked["q"]))
