from django.contrib.auth.decorators import login_not_required
from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone

from dashboard.devices import wheel as our_wheel
from dashboard.devices.models import Invitation

_TICKET_SALT = "hookwatch.wheel"


def wheel_path(invitation: Invitation) -> str:
    return reverse(
        "wheel", args=[signing.dumps(invitation.pk, salt=_TICKET_SALT), our_wheel.FILENAME]
    )


@login_not_required
def wheel(request: HttpRequest, ticket: str, filename: str) -> HttpResponse:
    """pip cannot sign in, so the address itself is signed, for as long as an invitation lasts."""
    try:
        pk = signing.loads(ticket, salt=_TICKET_SALT)
    except signing.BadSignature:
        raise Http404 from None
    lasting = Invitation.objects.filter(pk=pk, revoked_at=None, expires_at__gt=timezone.now())
    if filename != our_wheel.FILENAME or not lasting.exists():
        raise Http404
    return HttpResponse(our_wheel.build(), content_type="application/zip")
