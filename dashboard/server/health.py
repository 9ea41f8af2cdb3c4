from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse
from redis import RedisError

from dashboard.ingest import queue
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
