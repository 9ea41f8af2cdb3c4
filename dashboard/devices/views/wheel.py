from django.contrib.auth.decorators import login_not_required
from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse

from dashboard.devices import wheel as our_wheel
from dashboard.devices.models import Invitation

_TICKET_SALT = "hookwatch.wheel"


def wheel_path(invitation: Invitation) -> str:
    return reverse(
        "wheel", args=[signing.dumps(invitation.pk, salt=_TICKET_SALT), our_wheel.FILENAME]
    )


@login_not_required
def wheel(request: HttpRequest, ticket: str, filename: str) -> HttpResponse:
    """pip cannot sign in, so the address itself is signed.

    It outlasts its invitation, because pip shows a refusal only as a status code. The next command,
    `hookwatch enroll`, says what is wrong with the invitation and what to do. That takes only the
    client's code, so the server's is then left out.
    """
    try:
        pk = signing.loads(ticket, salt=_TICKET_SALT)
    except signing.BadSignature:
        raise Http404 from None
    if not (version := our_wheel.version_in(filename)):
        raise Http404
    invitation = Invitation.objects.filter(pk=pk).first()
    data = our_wheel.build(version, with_server=bool(invitation and invitation.is_in_force))
    return HttpResponse(data, content_type="application/zip")
