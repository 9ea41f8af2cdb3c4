from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST
from django.views.decorators.vary import vary_on_headers

from dashboard.accounts.access import Request, admin_only
from dashboard.accounts.zones import zone_of
from dashboard.retention import clock_checks, keeping, orders, pruning
from dashboard.retention.forms import ErasureForm, HoldForm, RetentionForm
from dashboard.retention.models import Erasure, Hold, Retention
from dashboard.trail import clock
from dashboard.trail.models import Entry, Head, moment_of


def index(request: Request, **forms: object) -> HttpResponse:
    retention = Retention.current()
    context = {
        "retention": retention,
        "head": Head.objects.get(),
        "oldest": Entry.objects.earliest("seq"),
        "cut_off": pruning.cut_off(),
        "clock_trouble": clock_checks.trouble(),
        "clock": clock.read(),
        "holds": Hold.objects.select_related("person"),
        "form": RetentionForm(instance=retention),
        "hold_form": HoldForm(None),
    }
    return render(request, "compliance/retention.html", context | forms)


@require_POST
@admin_only
def change(request: Request) -> HttpResponse:
    if "confirm_clock" in request.POST:
        clock_checks.confirm_clock(actor=request.user.username)
        messages.success(request, "The server goes by its clock again.")
        return redirect("retention")
    form = RetentionForm(request.POST)
    if not form.is_valid():
        return index(request, form=form)
    keeping.set_retention(form.cleaned_data["days"], actor=request.user.username)
    messages.success(request, f"Entries are kept for {Retention.current()}.")
    return redirect("retention")


@require_POST
@admin_only
def place_hold(request: Request) -> HttpResponse:
    form = HoldForm(request.POST, zone=zone_of(request))
    if not form.is_valid():
        return index(request, hold_form=form)
    keeping.place_hold(form.hold(), actor=request.user.username)
    return redirect("retention")


@require_POST
@admin_only
def release_hold(request: Request, pk: int) -> HttpResponse:
    keeping.release_hold(get_object_or_404(Hold, pk=pk), actor=request.user.username)
    return redirect("retention")


@sensitive_post_parameters("secret")
@admin_only
def erasures(request: Request) -> HttpResponse:
    form = ErasureForm(request.POST or None, request.user)
    if form.is_valid():
        return redirect(orders.ask(**form.cleaned_data, actor=request.user.username))
    return render(
        request, "compliance/erasures.html", {"form": form, "erasures": Erasure.objects.all()[:100]}
    )


@vary_on_headers("HX-Request")
@admin_only
def erasure(request: Request, pk: int) -> HttpResponse:
    erasure = get_object_or_404(Erasure, pk=pk)
    is_own = bool(erasure.person and request.user.is_person(erasure.person.email))
    if request.method == "POST":
        if is_own:
            raise PermissionDenied
        if "order" in request.POST:
            orders.order(erasure, actor=request.user.username)
            return redirect(erasure)
        orders.withdraw(erasure)
        return redirect("erasures")
    samples = [each | {"at": moment_of(each["at"])} for each in erasure.found.get("samples", [])]
    context = {"erasure": erasure, "found": erasure.found, "samples": samples, "is_own": is_own}
    return render(request, "compliance/erasure.html" + "#state" * bool(request.htmx), context)
