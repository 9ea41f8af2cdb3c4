from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import unquote

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from dashboard.activity.filters import zone_named


def zone_of(request: HttpRequest) -> str:
    """The viewer's time zone, as their browser has left it in a cookie."""
    name = unquote(request.COOKIES.get("hookwatch_zone", ""))[:60]
    return name if zone_named(name) else ""


def in_viewers_zone(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """For a page with times that the browser cannot rewrite, such as those in a form or a diff."""

    @wraps(view)
    def wrapper(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with timezone.override(zone_of(request) or "UTC"):
            return view(request, *args, **kwargs)

    return wrapper
