"""Who looked at what. A page that refreshes itself is one look, and not an entry each time."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

from django.core.cache import cache
from django.db import OperationalError
from django.http.response import HttpResponseBase

from dashboard.accounts.access import Request, View
from dashboard.activity.events import digest
from dashboard.activity.filters import FilterForm
from dashboard.trail import log

logger = logging.getLogger(__name__)

P = ParamSpec("P")

SAME_LOOK_SECONDS = 900


def note_look(kind: str, *, actor: str, **facts: Any) -> None:
    if cache.add(key := f"look:{digest(kind, actor, facts)}", True, SAME_LOOK_SECONDS):
        try:
            log.log_change(kind, actor=actor, **facts)
        except OperationalError as error:  # A full disk must not lock out those who must react.
            cache.delete(key)
            logger.error("%s by %s is not in the trail: %s", kind, actor, error)


def note_search(form: FilterForm, *, actor: str) -> None:
    if form.is_valid() and form.chosen:
        note_look("trail.searched", actor=actor, filters=form.chosen)


def logged(view: View[P]) -> Callable[..., HttpResponseBase]:
    """For a page of detail."""

    @wraps(view)
    def noting(request: Request, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponseBase:
        response = view(request, *args, **kwargs)
        note_look("trail.viewed", actor=request.user.username, path=request.path)
        return response

    return noting
