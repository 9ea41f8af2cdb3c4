from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.vary import vary_on_headers
from prometheus_client import generate_latest
from redis import RedisError

from collector import __version__
from dashboard.accounts.access import Request, admin_only
from dashboard.api.endpoints import bearer_token
from dashboard.api.trail import find_token
from dashboard.ingest import queue
from dashboard.server import vitals
from dashboard.trail.models import Head


@login_not_required
async def healthz(request: HttpRequest) -> JsonResponse:
    """Open to anyone, so it names what is down and gives no details."""
    parts = {"database": "ok", "redis": "ok", "worker": "down"}
    try:
        await Head.objects.aget()
    except DatabaseError:
        parts["database"] = "down"
    try:
        parts["worker"] = "ok" if await queue.is_being_stored() else "down"
    except RedisError:
        parts["redis"] = "down"
    return JsonResponse(parts, status=503 if "down" in parts.values() else 200)


@login_not_required
def metrics(request: HttpRequest) -> HttpResponse:
    if not find_token(bearer_token(request)):
        said = "Send `Authorization: Bearer TOKEN`, with a token from Forwarding.\n"
        return HttpResponse(said, "text/plain", status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(vitals.read()), "text/plain; version=0.0.4; charset=utf-8")


@vary_on_headers("HX-Request")
@admin_only
def status(request: Request) -> HttpResponse:
    context = {"vitals": vitals.read(), "version": __version__, "database": connection.display_name}
    return render(request, "status.html" + "#vitals" * bool(request.htmx), context)
