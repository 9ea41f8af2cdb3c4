"""Identify a device, or a reader of the trail, by its bearer token."""

from datetime import timedelta

from django.http import HttpRequest
from django.utils import timezone

from dashboard.api.endpoints import Refusal
from dashboard.compliance.forwarding.models import ReadToken
from dashboard.core.database import BatchLoader
from dashboard.devices.models import RETIRED, Device
from dashboard.devices.tokens import find_devices, token_hash

NEEDS_READ_TOKEN = "Send `Authorization: Bearer TOKEN`, with a token from Forwarding."

_devices = BatchLoader(find_devices, every=0.05)


def bearer_token(request: HttpRequest) -> str:
    return request.headers.get("Authorization", "").removeprefix("Bearer ")


async def authenticate(request: HttpRequest) -> Device:
    return await device_with(bearer_token(request))


async def device_with(token: str) -> Device:
    advice = "Ask an admin for an invitation and run `hookwatch enroll` again."
    device = await _devices.get(token)
    if device is None:
        raise Refusal(401, f"The server does not know this device's token. {advice}")
    if device.revoked_for == RETIRED:
        raise Refusal(410, f"This device has retired. {advice}")
    if device.revoked_at:
        why = f": {device.revoked_for.rstrip('.')}" if device.revoked_for else ""
        raise Refusal(403, f"An admin has revoked this device{why}. {advice}")
    if device.uninstalled_at:  # The machine keeps its token, but only to enrol as the same device.
        raise Refusal(410, f"Hookwatch was uninstalled from this device. {advice}")
    return device


def find_read_token(token: str) -> ReadToken | None:
    """Also records, to the minute, when the token was last used."""
    own, now = ReadToken.objects.filter(token_hash=token_hash(token)), timezone.now()
    minute = timedelta(minutes=1)
    stale = own.exclude(used_at__range=(now - minute, now + minute))
    if stale.exists():
        stale.update(used_at=now)
    return own.first()
