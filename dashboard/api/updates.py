"""What a device downloads: the policy, its grants, and the server's wheel."""

import asyncio
import json
import time
from base64 import b64encode
from hashlib import sha256

from django import forms
from django.core.cache import cache
from django.core.handlers.asgi import ASGIRequest
from django.utils import timezone

from collector import __version__
from collector.crypto.signing import WHEEL, public_key_text, sign
from collector.messages import Envelope, InvitationAnswer, News, WheelAnswer, WheelStatement
from collector.protocol import MAX_POLL_SECONDS, is_older
from dashboard.api.authentication import authenticate
from dashboard.api.endpoints import Refusal, endpoint, json_body
from dashboard.core.database import in_database
from dashboard.core.untrusted import text
from dashboard.devices import wheel as our_wheel
from dashboard.devices.invitations import find_invitation, require_open
from dashboard.devices.models import Device, Invitation
from dashboard.policies.grants.documents import signed_for
from dashboard.policies.rules.models import PublishedPolicy
from dashboard.policies.rules.publishing.envelopes import envelope, policy_envelope
from dashboard.trail.keys import policy_key

CHECK_SECONDS = 0.5


class PollForm(forms.Form):
    have = forms.IntegerField(min_value=0, max_value=2**31 - 1)
    grants = forms.IntegerField(min_value=0, required=False)
    wait = forms.IntegerField(min_value=0, required=False)


@endpoint("GET")
async def policy(request: ASGIRequest) -> News:
    """A long poll, which ends when there is a newer policy or grant than the device has."""
    device = await authenticate(request)
    form = PollForm(request.GET)
    if not form.is_valid():
        raise Refusal(400, "`have` is a policy's number, and `wait` a number of seconds.")
    have, serial = form.cleaned_data["have"], form.cleaned_data["grants"]
    deadline = time.monotonic() + min(form.cleaned_data["wait"] or 0, MAX_POLL_SECONDS)
    own = Device.objects.filter(pk=device.pk)
    await in_database(own.update, seen_at=timezone.now(), policy_version=have)

    known = await in_database(_latest)
    while True:
        device = await authenticate(request)  # It may have been revoked while it waited.
        # A device keeps only its own team's rules, so for another team it needs the policy again.
        has_new_team = request.GET.get("team", device.person.team) != device.person.team
        has_policy = has_new_team or known[0] > have
        has_grants = serial is not None and device.news > serial
        if has_policy or has_grants:
            return await in_database(_answer, device, has_policy, has_grants)
        # However many devices wait, this process asks the database only twice a second.
        while (latest := cache.get("news") or await in_database(_latest)) == known:
            if time.monotonic() >= deadline:
                return {"policy": None}
            await asyncio.sleep(CHECK_SECONDS)
        known = latest


@endpoint("POST")
async def invitation(request: ASGIRequest) -> InvitationAnswer:
    """The policy, for root to install before any user of a managed machine has enrolled."""
    found = await in_database(_usable_invitation, text(json_body(request), "invitation"))
    team = found.person.team if found.person else found.team
    return {
        "policy": await in_database(_signed_policy),
        "team": team,
        "is_used": found.state == "used",
        "policy_key": public_key_text(await in_database(policy_key)),
    }


@endpoint("POST")
async def wheel(request: ASGIRequest) -> WheelAnswer:
    """For `hookwatch upgrade`. Root on a managed machine has an invitation in place of a token."""
    sent = json_body(request)
    if token := text(sent, "invitation"):
        await in_database(_usable_invitation, token)
    else:
        await authenticate(request)
    if not our_wheel.is_available():
        advice = "Ask an admin to install it again with pip, or to run `make run`."
        raise Refusal(501, f"The server's own package is out of date, so it has no wheel. {advice}")
    data = await asyncio.to_thread(our_wheel.build)
    answer = WheelAnswer(statement=await in_database(_signed_statement, data))
    if is_older(text(sent, "version"), __version__):
        answer["wheel"] = b64encode(data).decode()
    return answer


def _usable_invitation(token: str) -> Invitation:
    found = find_invitation(token)
    if not found.is_in_force:
        require_open(found)
    return found


def _signed_statement(wheel: bytes) -> Envelope:
    statement = WheelStatement(v=1, version=__version__, sha256=sha256(wheel).hexdigest())
    document = json.dumps(statement)
    return envelope(document, sign(document, policy_key(), WHEEL))


def _answer(device: Device, has_policy: bool, has_grants: bool) -> News:
    answer = News(policy=_signed_policy() if has_policy else None, team=device.person.team)
    if has_grants:
        answer |= {"grants": signed_for(device), "rotate": device.is_to_rotate}
    return answer


def _signed_policy() -> Envelope:
    return policy_envelope(PublishedPolicy.objects.latest())


def _latest() -> tuple[int, int]:
    version = PublishedPolicy.objects.values_list("version", flat=True).latest()
    latest = version, Device.objects.latest_news()
    cache.set("news", latest, CHECK_SECONDS)
    return latest
