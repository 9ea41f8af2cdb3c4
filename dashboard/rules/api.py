import asyncio
import time

from django import forms
from django.core.cache import cache
from django.core.handlers.asgi import ASGIRequest
from django.utils import timezone

from collector.policy.signing import envelope
from collector.protocol import MAX_POLL_SECONDS
from dashboard.database import in_database
from dashboard.devices.endpoints import Json, Refusal, authenticate, endpoint
from dashboard.devices.models import Device
from dashboard.rules.models import Policy

LOOK_SECONDS = 0.5


class PollForm(forms.Form):
    have = forms.IntegerField(min_value=0, max_value=2**31 - 1)
    wait = forms.IntegerField(min_value=0, required=False)


@endpoint("GET")
async def policy(request: ASGIRequest) -> Json:
    """A policy newer than the one that the device has, waiting for one if it asks to."""
    device = await authenticate(request)
    form = PollForm(request.GET)
    if not form.is_valid():
        raise Refusal(400, "`have` is a policy's number, and `wait` a number of seconds.")
    have = form.cleaned_data["have"]
    deadline = time.monotonic() + min(form.cleaned_data["wait"] or 0, MAX_POLL_SECONDS)
    await in_database(_note_contact, device, have)

    # A device keeps only its own team's rules, so for another team it needs the policy again.
    has_moved = request.GET.get("team", device.person.team) != device.person.team
    if not has_moved and await in_database(_latest_version) <= have:
        # However many devices wait, this process asks the database only twice a second.
        while (cache.get("latest-policy") or await in_database(_latest_version)) <= have:
            if time.monotonic() >= deadline:
                return {"policy": None}
            await asyncio.sleep(LOOK_SECONDS)
        device = await authenticate(request)  # It may have been revoked while it waited.
    latest = await in_database(Policy.objects.latest)
    return {"policy": envelope(latest.document, latest.signature), "team": device.person.team}


def _latest_version() -> int:
    version: int = Policy.objects.values_list("version", flat=True).latest()
    cache.set("latest-policy", version, LOOK_SECONDS)
    return version


def _note_contact(device: Device, version: int) -> None:
    Device.objects.filter(pk=device.pk).update(seen_at=timezone.now(), policy_version=version)
