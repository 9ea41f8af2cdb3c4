import shlex
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django.views.decorators.vary import vary_on_headers

from dashboard.accounts.access import Request, admin_only
from dashboard.devices import wheel as our_wheel
from dashboard.devices.enrolment import (
    INVITATION_LIFE,
    invite_person,
    revoke_device,
    set_team,
    teams,
)
from dashboard.devices.forms import InviteForm, TeamForm
from dashboard.devices.models import Device, Invitation, Person

_TICKET_SALT = "hookwatch.wheel"
_VENV = "~/.hookwatch/venv"


def _page(request: Request, form: InviteForm, **context: object) -> HttpResponse:
    template = "devices/index.html#devices" if request.htmx else "devices/index.html"
    devices = Device.objects.select_related("person")
    return render(request, template, {"form": form, "devices": devices, "teams": teams, **context})


@vary_on_headers("HX-Request")
def index(request: Request) -> HttpResponse:
    return _page(request, InviteForm())


@never_cache
@require_POST
@admin_only
def invite(request: Request) -> HttpResponse:
    form = InviteForm(request.POST)
    if not form.is_valid():
        return _page(request, form)
    invitation, token = invite_person(**form.cleaned_data, actor=request.user.username)

    server = settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
    source = str(settings.ASSETS_DIR)
    if our_wheel.is_available():
        ticket = signing.dumps(invitation.pk, salt=_TICKET_SALT)
        source = server + reverse("wheel", args=[ticket, our_wheel.FILENAME])
    commands = [
        f"python3 -m venv {_VENV}",
        f"{_VENV}/bin/pip install --quiet {shlex.quote(source)}",
        f"{_VENV}/bin/hookwatch enroll {shlex.quote(server)} {token}",
    ]
    return _page(
        request,
        InviteForm(),
        invitation=invitation,
        commands=" &&\n".join(commands),
        is_plain_http=server.startswith("http:"),
    )


@admin_only
def arrival(request: Request, pk: int) -> HttpResponse:
    invitation = get_object_or_404(Invitation, pk=pk)
    return render(request, "devices/index.html#arrival", {"invitation": invitation})


@admin_only
def person(request: Request, pk: UUID) -> HttpResponse:
    person = get_object_or_404(Person, pk=pk)
    form = TeamForm(request.POST or None, initial={"team": person.team}, label_suffix="")
    if form.is_valid():
        set_team(person, form.cleaned_data["team"], actor=request.user.username)
        return redirect("devices")
    return render(request, "devices/person.html", {"form": form, "person": person, "teams": teams})


@require_POST
@admin_only
def revoke(request: Request, pk: UUID) -> HttpResponse:
    device = get_object_or_404(Device, pk=pk)
    revoke_device(device, actor=request.user.username)
    messages.success(request, f"{device} is revoked. It goes on enforcing its last policy.")
    return redirect("devices")


@login_not_required
def wheel(request: HttpRequest, ticket: str, filename: str) -> HttpResponse:
    """pip cannot sign in, so the address itself is signed, for as long as an invitation lasts."""
    try:
        signing.loads(ticket, salt=_TICKET_SALT, max_age=INVITATION_LIFE)
    except signing.BadSignature:
        raise Http404 from None
    if filename != our_wheel.FILENAME:
        raise Http404
    return HttpResponse(our_wheel.build(), content_type="application/zip")
