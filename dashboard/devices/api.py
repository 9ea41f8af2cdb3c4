import json

from django.core.handlers.asgi import ASGIRequest

from collector.policy.signing import public_key_text
from dashboard.database import in_database
from dashboard.devices.endpoints import Json, Refusal, authenticate, bearer_token, content, endpoint
from dashboard.devices.enrolment import BadInvitation, enroll_device, note_report
from dashboard.devices.forms import DeviceFactsForm, ReportForm
from dashboard.trail.events import text
from dashboard.trail.keys import policy_key


@endpoint("POST")
async def enroll(request: ASGIRequest) -> Json:
    sent = _json_body(request)
    form = DeviceFactsForm({name: text(sent, name) for name in DeviceFactsForm.base_fields})
    if not form.is_valid():
        faults = (f"The device's {name}: {errors[0]}" for name, errors in form.errors.items())
        raise Refusal(400, " ".join(faults))
    try:
        device, token = await in_database(
            enroll_device, text(sent, "invitation"), form.cleaned_data, bearer_token(request)
        )
    except BadInvitation as error:
        raise Refusal(403, str(error)) from None
    person = await in_database(lambda: device.person.email)
    return {"token": token, "person": person, "policy_key": public_key_text(policy_key())}


@endpoint("POST")
async def report(request: ASGIRequest) -> Json:
    device = await authenticate(request)
    form = ReportForm(_json_body(request))
    if not form.is_valid():
        raise Refusal(400, f"The report's {', '.join(form.errors)} cannot be read.")
    await in_database(note_report, device, **form.cleaned_data)
    return {}


def _json_body(request: ASGIRequest) -> Json:
    try:
        return {**json.loads(content(request))}
    except (ValueError, TypeError, RecursionError):
        raise Refusal(400, "The request's body is not a JSON object.") from None
