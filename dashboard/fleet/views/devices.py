from collections import Counter
from uuid import UUID

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.db.models import Count, Min, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django.views.decorators.vary import vary_on_headers

from collector.policy.levels import LEVELS
from dashboard.accounts.access import Request, admin_only
from dashboard.accounts.looks import logged
from dashboard.alerts.raising import unresolved
from dashboard.devices.enrolment import revoke_device
from dashboard.devices.forms import InviteForm, RevokeForm
from dashboard.devices.models import Device, Item
from dashboard.devices.people import teams
from dashboard.devices.tokens import ask_to_rotate
from dashboard.fleet import standing
from dashboard.rules.models import Policy

PAGE_SIZE = 50


class FindForm(forms.Form):
    q = forms.CharField(required=False, max_length=300)
    state = forms.ChoiceField(required=False, choices=[(word, word) for word in standing.WORDS])
    item = forms.CharField(required=False, max_length=200)

    def devices(self) -> list[standing.Standing]:
        self.is_valid()
        devices = standing.listed()
        if q := self.cleaned_data.get("q"):
            places = ("name", "host", "person__email", "person__team")
            devices = devices.filter(
                Q(*((f"{each}__icontains", q) for each in places), _connector=Q.OR)
            )
        if item := self.cleaned_data.get("item"):
            devices = devices.filter(
                pk__in=Item.objects.filter(name=item, gone_at=None).values("device")
            )
        return standing.standings(devices)


@vary_on_headers("HX-Request")
def index(request: Request) -> HttpResponse:
    return page(request, InviteForm())


def page(request: Request, form: InviteForm, **context: object) -> HttpResponse:
    find = FindForm(request.GET)
    found = find.devices()
    counts = Counter(each.word for each in found)
    shown = [each for each in found if find.cleaned_data.get("state") in (each.word, "", None)]
    context |= {
        "form": form,
        "find": find,
        "teams": teams,
        "counts": [(word, counts[word]) for word in standing.WORDS],
        "devices": Paginator(shown, PAGE_SIZE).get_page(request.GET.get("page")),
    }
    return render(request, "devices/index.html" + "#devices" * bool(request.htmx), context)


@vary_on_headers("HX-Request")
@logged
def detail(request: Request, pk: UUID) -> HttpResponse:
    device = get_object_or_404(Device, pk=pk)
    context = {
        "each": standing.standings(Device.objects.filter(pk=pk))[0],
        "device": device,
        "items": device.items.all()[:200],
        "alerts": unresolved().filter(device_id=device.pk)[:10],
        "form": RevokeForm(label_suffix=""),
    }
    return render(request, "devices/detail.html" + "#live" * bool(request.htmx), context)


@require_POST
@admin_only
def revoke(request: Request, pk: UUID) -> HttpResponse:
    device, form = get_object_or_404(Device, pk=pk), RevokeForm(request.POST)
    if form.is_valid():
        revoke_device(device, actor=request.user.username, reason=form.cleaned_data["reason"])
        messages.success(request, f"{device} is revoked. It goes on enforcing its last policy.")
    else:
        messages.error(request, f"Nothing was changed. {form.errors['reason'][0]}")
    return redirect(device)


@require_POST
@admin_only
def rotate(request: Request, pk: UUID) -> HttpResponse:
    device = get_object_or_404(Device, pk=pk)
    ask_to_rotate(device, actor=request.user.username)
    messages.success(request, f"{device} will take a new token when it is next connected.")
    return redirect(device)


def inventory(request: Request) -> HttpResponse:
    present = Item.objects.filter(gone_at=None, device__in=Device.objects.active())
    items = present.values("kind", "name", "detail").annotate(
        devices=Count("device"), first=Min("first_seen")
    )
    pages = Paginator(items.order_by("-first", "name", "detail"), PAGE_SIZE)
    return render(
        request, "devices/inventory.html", {"items": pages.get_page(request.GET.get("page"))}
    )


@login_not_required
def privacy(request: HttpRequest) -> HttpResponse:
    """For developers, who do not sign in."""
    level = Policy.objects.latest().read()["capture"]
    return render(request, "devices/privacy.html", {"level": level, "words": LEVELS[level]})
