from django.contrib import messages
from django.db.models import Count, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST
from django.views.decorators.vary import vary_on_headers

from dashboard.accounts.access import Request, admin_only
from dashboard.alerts.destinations import remove_destination, save_destination, send_test
from dashboard.alerts.forms.destinations import DestinationForm
from dashboard.alerts.models import Destination, Message


@vary_on_headers("HX-Request")
@admin_only
def index(request: Request) -> HttpResponse:
    waiting = Count("messages", filter=Q(messages__state=Message.State.WAITING))
    context = {
        "destinations": Destination.objects.annotate(waiting=waiting).order_by("name"),
        "latest": Message.objects.select_related("destination")[:20],
        "kinds": Destination.Kind.choices,
    }
    return render(request, "alerts/destinations.html" + "#state" * bool(request.htmx), context)


@admin_only
def new(request: Request, kind: str) -> HttpResponse:
    if kind not in Destination.Kind.values:
        raise Http404
    return _edit(request, Destination(kind=kind))


@admin_only
def edit(request: Request, pk: int) -> HttpResponse:
    return _edit(request, get_object_or_404(Destination, pk=pk))


@sensitive_post_parameters("address")
def _edit(request: Request, destination: Destination) -> HttpResponse:
    form = DestinationForm(request.POST or None, instance=destination, label_suffix="")
    if form.is_valid():
        save_destination(destination, actor=request.user.username)
        return redirect("destinations")
    return render(request, "alerts/destination.html", {"form": form, "destination": destination})


@require_POST
@admin_only
def test(request: Request, pk: int) -> HttpResponse:
    send_test(get_object_or_404(Destination, pk=pk), actor=request.user.username)
    return redirect("destinations")


@require_POST
@admin_only
def remove(request: Request, pk: int) -> HttpResponse:
    destination = get_object_or_404(Destination, pk=pk)
    remove_destination(destination, actor=request.user.username)
    messages.success(request, f"{destination} is removed.")
    return redirect("destinations")
