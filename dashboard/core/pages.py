"""Responses that many views give: a page with a live part, and a download."""

from collections.abc import Mapping

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import patch_vary_headers
from django.utils.http import content_disposition_header


def render_live(request: HttpRequest, partial: str, context: Mapping[str, object]) -> HttpResponse:
    """Given "page.html#part", render only that part for htmx, and otherwise the whole page."""
    is_htmx = request.headers.get("HX-Request") == "true"
    response = render(request, partial if is_htmx else partial.partition("#")[0], context)
    patch_vary_headers(response, ["HX-Request"])
    return response


def attachment(data: str | bytes, name: str, kind: str = "application/json") -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(data, content_type=kind, headers=headers)
