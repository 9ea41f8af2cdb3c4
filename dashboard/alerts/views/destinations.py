from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from dashboard.accounts.access import Request, admin_only
from dashboard.alerts.destinations import remove_destination, save_destination, send_test
from dashboard.alerts.forms.destinations import DestinationForm
from dashboard.alerts.models import Destination, Message
from dashboard.alerts.status import destination_statuses
from dashboard.core.pages import render_live


@admin_only
def index(request: Request) -> HttpResponse:
    context = {
        "destinations": destination_statuses(),
        "latest": Message.objects.select_related("destination")[:20],
        "kinds": Destination.Kind.choices,
    }
    return render_live(request, "alerts/destinations.html#state", context)


@sensitive_post_parameters("address")
@admin_only
def edit(request: Request, pk: int = 0, kind: str = "") -> HttpResponse:
    """Edit the destination `pk`, or add one of that `kind`."""
    if kind and kind not in Destination.Kind.values:
        raise Http404
    destination = Destination(kind=kind) if kind else Destination.objects.filter(pk=pk).first()
    if not destination:
        return _already_removed(request)
    form = DestinationForm(request.POST or None, instance=destination)
    if form.is_valid():
        try:
            save_destination(destination, form.changed_fields, actor=request.user.username)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            messages.success(request, f"Saved {destination}.")
            return redirect("destinations")
    return render(request, "alerts/destination.html", {"form": form, "destination": destination})


@require_POST
@admin_only
def test(request: Request, pk: int) -> HttpResponse:
    if not (destination := Destination.objects.filter(pk=pk).first()):
        return _already_removed(request)
    send_test(destination, actor=request.user.username)
    return redirect("destinations")


@require_POST
@admin_only
def remove(request: Request, pk: int) -> HttpResponse:
    if not (destination := remove_destination(pk, actor=request.user.username)):
        return _already_removed(request)
    messages.success(request, f"Removed {destination}.")
    return redirect("destinations")


def _already_removed(request: Request) -> HttpResponse:
    messages.warning(request, "That destination has already been removed.")
    return redirect("destinations")
