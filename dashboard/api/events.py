import re
import time

from django.conf import settings
from django.core.handlers.asgi import ASGIRequest
from django.utils import timezone

from collector.messages import BatchAnswer
from collector.protocol import MAX_BATCH_EVENTS, decode_batch
from dashboard.api.authentication import authenticate
from dashboard.api.endpoints import Refusal, content, endpoint
from dashboard.core.database import in_database
from dashboard.devices.models import Device
from dashboard.ingest import queue
from dashboard.ingest.storing import committed_ranges
from dashboard.trail.models import milliseconds_of

MAX_BACKLOG_BYTES = 256 * 1024 * 1024
BYTES_PER_EVENT = 2048  # In a device's rate, larger events count as several.
_MILLISECONDS = re.compile(r"[0-9]{1,15}")


@endpoint("POST")
async def events(request: ASGIRequest, epoch: str) -> BatchAnswer:
    # This is measured first, because looking up the token can wait for the database.
    sent_at = _MILLISECONDS.fullmatch(request.GET.get("time", ""))
    skew = int(sent_at[0]) - milliseconds_of(timezone.now()) if sent_at else None
    return await accept(await authenticate(request), epoch, content(request), skew)


async def accept(device: Device, epoch: str, data: bytes, skew: int | None = None) -> BatchAnswer:
    """Queue a batch, and answer with the counters that are safely in the trail."""
    if data.count(b"\n") + data.count(b"\r") > MAX_BATCH_EVENTS:
        raise Refusal(413, f"A batch holds at most {MAX_BATCH_EVENTS} events.")
    try:
        lines = decode_batch(data)
    except ValueError as error:
        raise Refusal(400, str(error)) from None

    weight = max(len(lines), len(data) // BYTES_PER_EVENT)
    backlog, backlog_bytes, sent_before, trouble = await queue.pressure(device.id, weight)
    if trouble:
        raise Refusal(503, f"The server cannot store events: {trouble}.", retry_after=10)
    if backlog >= settings.MAX_BACKLOG or backlog_bytes >= MAX_BACKLOG_BYTES:
        raise Refusal(503, f"The server has {backlog} batches waiting, its limit.", retry_after=10)
    if sent_before >= settings.DEVICE_EVENTS_PER_MINUTE:
        limit = f"A device may send {settings.DEVICE_EVENTS_PER_MINUTE} events a minute."
        raise Refusal(429, limit, retry_after=60 - int(time.time()) % 60)

    received_at = milliseconds_of(timezone.now())
    committed = await queue.submit(queue.Batch(device.id, epoch, data, received_at, skew))
    if committed is None:  # The workers are behind, but may have stored an earlier attempt.
        committed = await in_database(committed_ranges, device, epoch)
    return {"committed": committed}
