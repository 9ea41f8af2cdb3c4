"""Reviewing, back-testing, publishing, approving and rolling back."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from collector.policy.rules import PolicyError
from dashboard.accounts.access import Request, admin_only
from dashboard.rules import backtests, drafts, preview, publishing, sandbox
from dashboard.rules.coverage import consents, shortfall
from dashboard.rules.differences import changes, differs, revision
from dashboard.rules.findings import Finding, findings
from dashboard.rules.forms.pages import BacktestForm, NoteForm, PublishForm
from dashboard.rules.models import Backtest, Policy, Proposal

Json = dict[str, Any]

TROUBLES = (PolicyError, publishing.Refused, sandbox.TooSlow)


@admin_only
def publish(request: Request) -> HttpResponse:
    published, draft = Policy.objects.latest().read(), drafts.draft_policy()
    if not differs(published, draft):
        messages.info(request, "There is nothing new to publish.")
        return redirect("rules")
    context = _review(published, draft)
    runs_code = bool(context["consents"])
    form = PublishForm(request.POST or None, seen=revision(draft), runs_code=runs_code)
    try:
        if request.POST and request.POST.get("seen") != revision(draft):
            raise drafts.Conflict
        if form.is_valid():
            note, seen = form.cleaned_data["note"], form.cleaned_data["seen"]
            actor = request.user.username
            return announce(request, publishing.publish_draft(note=note, seen=seen, actor=actor))
    except drafts.Conflict:
        messages.error(request, "The draft changed while you read it. Review it again.")
        return redirect("publish")
    except TROUBLES as error:
        form.add_error(None, str(error))
    try:
        context["findings"] = list(findings(draft, published))
    except sandbox.TooSlow as error:
        context["findings"] = [Finding("rules", str(error))]
    return render(request, "rules/publish.html", {**context, "form": form})


def _review(published: Json, policy: Json) -> Json:
    changed = [change.rule for change in changes(published, policy).values()]
    return {
        "published": published,
        "policy": policy,
        "comparison": preview.compare(published, policy),
        "consents": consents(published, policy),
        "shortfall": shortfall(policy),
        "untestable": [rule for rule in changed if "when" not in rule],
        "period": BacktestForm(label_suffix=""),
        **_results(backtests.latest_of(policy)),
    }


def announce(request: Request, released: Policy | Proposal) -> HttpResponse:
    if isinstance(released, Proposal):
        messages.success(request, "It is published once another admin approves it.")
        return redirect(released)
    messages.success(request, f"Policy {released.version} is published.")
    return redirect("rules")


@admin_only
def proposal(request: Request, pk: int) -> HttpResponse:
    waiting = Proposal.objects.filter(pk=pk).first()
    if waiting is None:
        messages.info(request, "That proposal has been settled.")
        return redirect("rules")
    form = NoteForm(request.POST or None, label_suffix="")
    if form.is_valid():
        try:
            if "approve" in request.POST:
                return announce(request, publishing.approve(waiting, actor=request.user.username))
            publishing.decline(waiting, **form.cleaned_data, actor=request.user.username)
        except publishing.Refused as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, "The proposal is dropped. The draft is as it was.")
            return redirect("rules")
    context = _review(Policy.objects.latest().read(), waiting.read())
    return render(request, "rules/proposal.html", {**context, "proposal": waiting, "form": form})


def policy(request: Request, version: int) -> HttpResponse:
    shown = get_object_or_404(Policy, version=version)
    earlier = Policy.objects.filter(version__lt=version).first()
    before = earlier.read() if earlier else shown.read() | {"rules": []}
    latest = Policy.objects.latest()
    context = {
        "shown": shown,
        "latest": latest,
        "comparison": preview.compare(before, shown.read()),
    }
    return render(request, "rules/policy.html", context)


@require_POST
@admin_only
def roll_back(request: Request, version: int) -> HttpResponse:
    target, latest = get_object_or_404(Policy, version=version), Policy.objects.latest()
    if not differs(latest.read(), publishing.restored(target.read(), latest.read())):
        messages.info(request, f"Policy {latest.version} already has the rules of {target}.")
        return redirect("rules")
    try:
        released = publishing.roll_back(target, actor=request.user.username)
    except TROUBLES as error:
        messages.error(request, str(error))
        return redirect("rules")
    for consent in consents(latest.read(), target.read()):
        title, count = consent.rule["title"], len(consent.skipping)
        warning = f"{title} runs code or sends unredacted data. Devices that skip it: {count}."
        messages.warning(request, warning)
    return announce(request, released)


@require_POST
@admin_only
def start_backtest(request: Request) -> HttpResponse:
    form = BacktestForm(request.POST)
    waiting = Proposal.objects.first() if "proposal" in request.POST else None
    tried = waiting.read() if waiting else drafts.draft_policy()
    days = form.cleaned_data["days"] if form.is_valid() else form.fields["days"].initial
    return render(request, "rules/backtest.html", _results(backtests.start(tried, days)))


@require_POST
@admin_only
def advance_backtest(request: Request, pk: int) -> HttpResponse:
    backtest = get_object_or_404(Backtest, pk=pk)
    backtests.advance(backtest)
    return render(request, "rules/backtest.html", _results(backtest))


def _results(backtest: Backtest | None) -> Json:
    if backtest is None:
        return {}
    found = {"groups": backtests.groups(backtest), "unjudged": backtests.unjudged(backtest)}
    return {"backtest": backtest, **found}
