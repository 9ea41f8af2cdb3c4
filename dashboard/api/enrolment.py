from django.core.handlers.asgi import ASGIRequest

from collector.crypto.signing import public_key_text
from collector.messages import EnrolmentAnswer, TokenAnswer
from dashboard.api.authentication import authenticate, bearer_token
from dashboard.api.endpoints import Refusal, endpoint, json_body
from dashboard.core.database import in_database
from dashboard.core.untrusted import text
from dashboard.devices import tokens
from dashboard.devices.enrolment import enroll_device
from dashboard.devices.forms import DeviceFactsForm
from dashboard.trail.keys import policy_key


@endpoint("POST")
async def enroll(request: ASGIRequest) -> EnrolmentAnswer:
    sent = json_body(request)
    form = DeviceFactsForm({name: text(sent, name) for name in DeviceFactsForm.base_fields})
    if not form.is_valid():
        faults = (f"The device's {name}: {errors[0]}" for name, errors in form.errors.items())
        raise Refusal(400, " ".join(faults))
    invitation, claim, login = (text(sent, name) for name in ("invitation", "person", "login"))
    device, token = await in_database(
        enroll_device, invitation, form.cleaned_data, bearer_token(request), claim, login
    )
    person = await in_database(lambda: device.person.email)
    return {
        "token": token,
        "person": person,
        "device_id": device.id.hex,
        "policy_key": public_key_text(await in_database(policy_key)),
    }


@endpoint("POST")
async def token(request: ASGIRequest) -> TokenAnswer:
    await authenticate(request)
    if not (new := await in_database(tokens.rotate, bearer_token(request))):
        raise Refusal(409, "That token has already been replaced.")
    return {"token": new}
