"""The read-only API, for a SIEM that would rather pull."""

import json
from datetime import timedelta

from django import forms
from django.core.handlers.asgi import ASGIRequest
from django.utils import timezone

from dashboard.accounts.access_log import note_look
from dashboard.api.endpoints import Json, Refusal, bearer_token, endpoint
from dashboard.compliance.exports import jsonl, ocsf
from dashboard.compliance.forwarding.models import ReadToken
from dashboard.core.database import in_database
from dashboard.devices.tokens import token_hash
from dashboard.trail import reading
from dashboard.trail.models import Checkpoint, Entry, Head

PAGE_BYTES = 4 * 1024 * 1024


class PageForm(forms.Form):
    cursor = forms.IntegerField(required=False, min_value=0, max_value=2**53)
    origin = forms.CharField(required=False, max_length=100)
    limit = forms.IntegerField(required=False, min_value=1, max_value=reading.ENTRIES_PER_READ)
    format = forms.ChoiceField(required=False, choices=[("ocsf", ""), ("jsonl", "")])


def find_token(token: str) -> ReadToken | None:
    own, now = ReadToken.objects.filter(token_hash=token_hash(token)), timezone.now()
    minute = timedelta(minutes=1)
    stale = own.exclude(used_at__range=(now - minute, now + minute))
    if stale.exists():
        stale.update(used_at=now)
    return own.first()


@endpoint("GET")
async def trail(request: ASGIRequest) -> Json:
    if not (token := await in_database(find_token, bearer_token(request))):
        raise Refusal(401, "Send `Authorization: Bearer TOKEN`, with a token from Forwarding.")
    form = PageForm(request.GET)
    if not form.is_valid():
        raise Refusal(400, " ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items()))
    await in_database(note_look, "trail.pulled", actor=f"(token {token})")
    return await in_database(_page, **form.cleaned_data)


def _end_of(origin: str) -> int:
    """How much of the trail of that name is still this one. A restore may have lost the rest."""
    for entry in Entry.objects.filter(change__kind="trail.renamed").order_by("seq"):
        if entry.read_body().get("before") == origin:
            return entry.seq
    raise Refusal(409, "That origin is not in this trail's past. Start again without a cursor.")


def _page(cursor: int | None, origin: str, limit: int | None, format: str) -> Json:
    head = Head.objects.get()
    if origin not in ("", head.origin):
        cursor = min(cursor or 0, _end_of(origin))
    if cursor and cursor > head.size:
        raise Refusal(409, f"The trail has only {head.size} entries. It may have been restored.")
    first = max(cursor or 0, head.first)
    stretch = range(first, min(first + (limit or 200), head.size))
    entries, size = list[reading.Stored](), 0
    for entry in reading.stored(reading.within(stretch)):
        if (size := size + len(entry.body)) > PAGE_BYTES and entries:
            break
        entries.append(entry)
    after = entries[-1].seq + 1 if entries else stretch.stop
    signed = Checkpoint.objects.filter(size__lte=after).order_by("size").last()
    return {
        "v": 1,
        "entries": list(
            map(json.loads, jsonl.lines(entries))
            if format == "jsonl" and entries
            else map(ocsf.of_entry, entries)
        ),
        "cursor": after,
        "more": after < head.size,
        "pruned": 0 if cursor is None else first - cursor,
        "origin": head.origin,
        "checkpoint": signed and signed.note,
    }
