from urllib.parse import unquote

from django.http import HttpRequest

from dashboard.trail.filters import zone_named


def zone_of(request: HttpRequest) -> str:
    """The viewer's time zone, as their browser has left it in a cookie."""
    name = unquote(request.COOKIES.get("hookwatch_zone", ""))[:60]
    return name if zone_named(name) else ""
