"""Split the long lists on an action's or a session's page, each by a parameter of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, QueryDict


@dataclass(frozen=True)
class Pager:
    page: Page[Any]
    parameter: str
    path: str
    query: QueryDict  # It keeps the page numbers of the other lists.

    @classmethod
    def of(
        cls,
        request: HttpRequest,
        parameter: str,
        items: Sequence[Any] | QuerySet[Any],
        size: int,
        default: int = 1,
    ) -> "Pager":
        page = Paginator(items, size).get_page(request.GET.get(parameter, default))
        query = request.GET.copy()
        query.pop("seen", None)  # It is only for a panel that asks whether it is out of date.
        return cls(page, parameter, request.path, query)

    @property
    def links(self) -> dict[str, str]:
        """Each button's address. It is empty if the button is disabled."""
        number, last = self.page.number, self.page.paginator.num_pages
        targets = {"First": 1, "Previous": number - 1, "Next": number + 1, "Last": last}
        return {
            label: self._address(target) if 1 <= target <= last and target != number else ""
            for label, target in targets.items()
        }

    def _address(self, number: int) -> str:
        query = self.query.copy()
        query[self.parameter] = str(number)
        return f"{self.path}?{query.urlencode()}"
