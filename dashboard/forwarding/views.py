from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST
from django.views.decorators.vary import vary_on_headers

from dashboard.accounts.access import Request, admin_only
from dashboard.forwarding import changes
from dashboard.forwarding.forms import ForwarderForm, TokenForm
from dashboard.forwarding.models import Forwarder, ReadToken


@vary_on_headers("HX-Request")
def index(request: Request, **shown: object) -> HttpResponse:
    context = {
        "forwarders": [(each, *each.lag()) for each in Forwarder.objects.all()],
        "kinds": Forwarder.Kind.choices,
        "tokens": ReadToken.objects.all(),
        "form": TokenForm(),
    }
    return render(
        request, "compliance/forwarding.html" + "#state" * bool(request.htmx), context | shown
    )


@admin_only
def new(request: Request, kind: str) -> HttpResponse:
    if kind not in Forwarder.Kind.values:
        raise Http404
    return _edit(request, Forwarder(kind=kind))


@admin_only
def edit(request: Request, pk: int) -> HttpResponse:
    return _edit(request, get_object_or_404(Forwarder, pk=pk))


@sensitive_post_parameters("secret")
def _edit(request: Request, forwarder: Forwarder) -> HttpResponse:
    form = ForwarderForm(request.POST or None, instance=forwarder, label_suffix="")
    if form.is_valid():
        with_history = form.cleaned_data.get("with_history", False)
        changes.save_forwarder(forwarder, with_history=with_history, actor=request.user.username)
        return redirect("forwarding")
    return render(request, "compliance/forwarder.html", {"form": form, "forwarder": forwarder})


@require_POST
@admin_only
def remove(request: Request, pk: int) -> HttpResponse:
    changes.remove_forwarder(get_object_or_404(Forwarder, pk=pk), actor=request.user.username)
    return redirect("forwarding")


@never_cache
@require_POST
@admin_only
def issue_token(request: Request) -> HttpResponse:
    form = TokenForm(request.POST)
    if not form.is_valid():
        return index(request, form=form)
    return index(
        request, token=changes.issue_token(form.cleaned_data["name"], actor=request.user.username)
    )


@require_POST
@admin_only
def revoke_token(request: Request, pk: int) -> HttpResponse:
    changes.revoke_token(get_object_or_404(ReadToken, pk=pk), actor=request.user.username)
    return redirect("forwarding")
