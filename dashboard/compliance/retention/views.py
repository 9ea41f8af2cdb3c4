from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from dashboard.accounts.access import Request, admin_only
from dashboard.accounts.zones import zone_of
from dashboard.activity.following import derive_changes
from dashboard.compliance.retention import clock_checks, erasure_steps, holds, pruning
from dashboard.compliance.retention.forms import ErasureForm, HoldForm, RetentionForm
from dashboard.compliance.retention.models import Erasure, Hold, Retention
from dashboard.core.pages import render_live
from dashboard.devices.models import Device
from dashboard.trail import clock, log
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
        "hold_form": HoldForm(None, zone=zone_of(request)),
    }
    return render(request, "compliance/retention.html", context | forms)


@require_POST
@admin_only
def change(request: Request) -> HttpResponse:
    if "confirm_clock" in request.POST:
        clock_checks.confirm_clock(actor=request.user.username)
        messages.success(request, "The server's clock is confirmed.")
        return redirect("retention")
    with log.writing():
        form = RetentionForm(request.POST, instance=Retention.current())
        if form.is_valid():
            pruning.set_retention(form.cleaned_data["days"], actor=request.user.username)
    if form.errors:
        return index(request, form=form)
    messages.success(request, f"Entries are kept for {Retention.current()}.")
    return redirect("retention")


@require_POST
@admin_only
def place_hold(request: Request) -> HttpResponse:
    form = HoldForm(request.POST, zone=zone_of(request))
    if not form.is_valid():
        return index(request, hold_form=form)
    if holds.place_hold(hold := form.hold(), actor=request.user.username):
        messages.success(request, f"The legal hold “{hold}” is in place.")
    else:
        messages.info(request, f"The legal hold “{hold}” is already in place.")
    return redirect("retention")


@require_POST
@admin_only
def release_hold(request: Request, pk: int) -> HttpResponse:
    if hold := holds.release_hold(pk, actor=request.user.username):
        messages.success(request, f"The legal hold “{hold}” is released.")
    else:
        messages.info(request, "That legal hold has already been released.")
    return redirect("retention")


@sensitive_post_parameters("secret")
@admin_only
def erasures(request: Request) -> HttpResponse:
    form = ErasureForm(request.POST or None, request.user)
    if form.is_valid():
        return redirect(erasure_steps.ask(**form.cleaned_data, actor=request.user.username))
    return render(
        request, "compliance/erasures.html", {"form": form, "erasures": Erasure.objects.all()[:100]}
    )


@admin_only
def erasure(request: Request, pk: int) -> HttpResponse:
    erasure = Erasure.objects.filter(pk=pk).first()
    if erasure is None:
        messages.info(request, "That preview has been discarded, or has expired.")
        back = HttpResponseClientRedirect if request.htmx else HttpResponseRedirect
        return back(reverse("erasures"))
    is_own = bool(erasure.person and request.user.is_person(erasure.person.email))
    if request.method == "POST":
        if is_own:
            raise PermissionDenied("You cannot erase your own data. Ask another admin.")
        return _act_on(request, erasure)
    derive_changes()  # The admin may just have removed the text from somewhere.
    found = erasure.found
    context = {
        "erasure": erasure,
        "found": found,
        "samples": [each | {"at": moment_of(each["at"])} for each in found.get("samples", [])],
        "is_own": is_own,
        "is_checking": erasure_steps.needs_check(erasure),
        "devices_behind": Device.objects.active().filter(policy_version__in=erasure.policies).count,
    }
    return render_live(request, "compliance/erasure.html#state", context)


def _act_on(request: Request, erasure: Erasure) -> HttpResponse:
    if "order" in request.POST:
        erasure_steps.order(erasure, actor=request.user.username)
    elif "check" in request.POST:
        erasure_steps.check_again(erasure)
    elif erasure_steps.withdraw(erasure, actor=request.user.username):
        messages.success(request, "The preview is discarded.")
        return redirect("erasures")
    else:
        messages.error(request, "This erasure has already been ordered, and cannot be undone.")
    return redirect(erasure)
