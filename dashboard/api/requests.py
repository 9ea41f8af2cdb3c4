from typing import Never

from django import forms
from django.core.handlers.asgi import ASGIRequest

from collector.protocol import MAX_REASON
from dashboard.api.authentication import authenticate
from dashboard.api.endpoints import Refusal, endpoint, json_body
from dashboard.core.database import in_database
from dashboard.core.untrusted import text
from dashboard.policies.grants import requests


class RequestForm(forms.Form):
    reference = forms.SlugField(max_length=16)
    reason = forms.CharField(max_length=MAX_REASON)


@endpoint("POST")
async def ask(request: ASGIRequest) -> dict[str, Never]:
    device, sent = await authenticate(request), json_body(request)
    form = RequestForm({name: text(sent, name) for name in RequestForm.base_fields})
    if not form.is_valid():
        limit = f"at most {MAX_REASON:,} characters"
        raise Refusal(400, f"Give a reference, such as 7F3A9C2B, and a reason of {limit}.")
    try:
        await in_database(requests.ask, device, **form.cleaned_data)
    except requests.Refused as refusal:
        raise Refusal(409, str(refusal)) from None
    return {}
