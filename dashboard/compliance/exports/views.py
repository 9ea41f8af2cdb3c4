import asyncio
from collections.abc import AsyncIterator, Iterator
from datetime import UTC
from typing import IO
from uuid import UUID

from dateutil.relativedelta import relativedelta
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from dashboard.accounts.access import Request
from dashboard.accounts.zones import zone_of
from dashboard.activity.filters import FILTERS, zone_named
from dashboard.compliance.exports import jobs
from dashboard.compliance.exports.forms import PERIOD, Clock, ExportForm
from dashboard.compliance.exports.models import Export, Format
from dashboard.compliance.exports.wording import filters_in_words
from dashboard.core.pages import attachment, render_live
from dashboard.devices import wheel
from dashboard.trail import log

CHUNK_BYTES = 256 * 1024


def index(request: Request) -> HttpResponse:
    page = Paginator(Export.objects.all(), 25).get_page(request.GET.get("page"))
    is_busy = any(each.is_unfinished for each in page)
    context = {"page": page, "is_busy": is_busy, "wheel": wheel.FILENAME}
    return render_live(request, "compliance/exports.html#list", context)


def new(request: Request) -> HttpResponse:
    """The feed's filters come in the query string, or in the post from its export button."""
    zone = zone_of(request) or "UTC"
    sent = (request.POST if request.method == "POST" else request.GET).copy()
    sent["format"], sent["zone"] = sent.get("format", Format.EVIDENCE), sent.get("zone") or zone
    sent.setdefault("clock", Clock.LOGGED)
    form = ExportForm(sent)
    if request.method == "POST" and form.is_valid():
        try:
            format, since = form.cleaned_data["format"], form.cleaned_data["since"]
            jobs.ask(format, form.stored_filters, since, actor=request.user.username)
            return redirect("exports")
        except jobs.TooMany as error:
            form.add_error(None, str(error))
    shown = (*PERIOD, "format", "since")
    hidden = [name for name in FILTERS if name not in shown]
    filters = [(name, each) for name in hidden for each in sent.getlist(name) if each]
    context = {
        "form": form,
        "filters": filters,
        "filters_in_words": filters_in_words(form.chosen),
        "errors": [each for name in form.errors if name not in shown for each in form.errors[name]],
        "quarters": _quarters(form["zone"].value()),
    }
    status = 400 if request.method == "POST" else 200
    return render(request, "compliance/new_export.html", context, status=status)


def _quarters(zone: str) -> Iterator[dict[str, str]]:
    today = timezone.now().astimezone(zone_named(zone) or UTC).date()
    current = today.replace(month=today.month - (today.month - 1) % 3, day=1)
    for start in (current - relativedelta(months=3 * back) for back in reversed(range(5))):
        last = start + relativedelta(months=3, days=-1)
        yield {"name": f"Q{start.month // 3 + 1} {start.year}", "from": str(start), "to": str(last)}


@require_POST
def delete(request: Request, pk: UUID) -> HttpResponse:
    export = get_object_or_404(Export, pk=pk)
    if export.actor != request.user.username and not request.user.is_admin:
        raise PermissionDenied("Only an admin, or the user who made an export, can delete it.")
    jobs.end(Export.objects.filter(pk=pk), Export.State.DELETED, actor=request.user.username)
    return redirect("exports")


def download(request: Request, pk: UUID, part: int) -> HttpResponse | StreamingHttpResponse:
    export = get_object_or_404(Export, pk=pk)
    has_expired = export.expires_at is not None and export.expires_at < timezone.now()
    if export.state != Export.State.READY or has_expired:
        messages.error(request, "That export is no longer available. Start a new one.")
        return redirect("exports")
    path = export.path(part)
    if not path.is_file():
        raise Http404
    actor, name = request.user.username, export.get_format_display()
    log.log_change("export.downloaded", actor=actor, export=pk.hex, name=name, part=part)
    headers = {
        "Content-Disposition": content_disposition_header(True, path.name),
        "Content-Length": path.stat().st_size,
    }
    chunks = _chunks(path.open("rb"))
    return StreamingHttpResponse(chunks, content_type="application/octet-stream", headers=headers)


def verifier(request: Request) -> HttpResponse:
    """The server's own package, whose plain install has `hookwatch-verify` and no server."""
    if not wheel.is_available():
        messages.error(
            request,
            "This server runs from a source folder that is not installed, so it has no package to "
            "offer. Give the auditor a copy of Hookwatch's source to install with pip instead.",
        )
        return redirect("exports")
    return attachment(wheel.build(), wheel.FILENAME, "application/zip")


async def _chunks(file: IO[bytes]) -> AsyncIterator[bytes]:
    """Under ASGI, Django would read a `FileResponse` whole before sending any of it."""
    with file:
        while chunk := await asyncio.to_thread(file.read, CHUNK_BYTES):
            yield chunk
