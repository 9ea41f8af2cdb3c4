from collections.abc import AsyncIterator, Iterator

from asgiref.sync import sync_to_async
from django.http import HttpResponseBadRequest, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from dashboard.accounts.access import Request
from dashboard.exports.formats import FORMATS
from dashboard.exports.forms import ExportForm
from dashboard.exports.selection import begin_export


@require_POST  # An export is itself an entry in the trail.
def download(request: Request) -> HttpResponseBase:
    form = ExportForm(request.POST)
    if not form.is_valid():
        return HttpResponseBadRequest(form.errors.as_text(), content_type="text/plain")
    name = form.cleaned_data["format"]
    chunks = begin_export(form, name, actor=request.user.username)
    filename = f"hookwatch-{timezone.now():%Y%m%dT%H%M%SZ}.{name}"
    return StreamingHttpResponse(
        _one_at_a_time(FORMATS[name].write(chunks)),
        content_type=FORMATS[name].content_type,
        headers={"Content-Disposition": content_disposition_header(True, filename)},
    )


async def _one_at_a_time(pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
    """Under ASGI, Django would read a synchronous iterator whole before sending any of it."""
    while piece := await sync_to_async(lambda: next(pieces, b""))():
        yield piece
