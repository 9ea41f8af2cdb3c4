import json

from django import forms
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST
from django.views.decorators.vary import vary_on_headers

from dashboard.accounts.access import Request, not_auditors
from dashboard.accounts.looks import note_look
from dashboard.compliance import checking
from dashboard.compliance.models import Check
from dashboard.trail import signing
from dashboard.trail.models import Change, Checkpoint, Head, Succession

PAGE_SIZE = 50
SUBJECTS = {
    "Users and sign-ins": ("user.",),
    "Searches and views": ("trail.searched", "trail.viewed", "trail.pulled"),
    "Exports": ("export.",),
    "Rules and policies": ("rule.", "draft.", "policy."),
    "Alerts and exceptions": ("alert.", "action.", "exception."),
    "Devices and people": ("device.", "person.", "invitation."),
    "Retention and erasure": ("retention.", "hold.", "erasure.", "trail.erased", "trail.pruned"),
    "The server": (
        "server.",
        "clock.",
        "key.",
        "token.",
        "destination.",
        "forwarder.",
        "trail.checked",
        "trail.renamed",
    ),
}


class LogForm(forms.Form):
    about = forms.ChoiceField(
        required=False, choices=[("", "Everything"), *zip(SUBJECTS, SUBJECTS, strict=True)]
    )
    actor = forms.CharField(label="By", required=False, max_length=254)
    before = forms.IntegerField(required=False, min_value=0, max_value=2**53)


def audit_log(request: Request) -> HttpResponse:
    form = LogForm(request.GET)
    chosen = form.cleaned_data if form.is_valid() else {}
    changes = Change.objects.select_related("entry").order_by("-entry")
    if about := chosen.get("about"):
        changes = changes.filter(
            Q(*(Q(kind__startswith=each) for each in SUBJECTS[about]), _connector=Q.OR)
        )
    if actor := chosen.get("actor"):
        changes = changes.filter(actor__iexact=actor)
    if (before := chosen.get("before")) is not None:
        changes = changes.filter(entry__lt=before)
    note_look("trail.viewed", actor=request.user.username, path=request.path)
    found = list(changes[: PAGE_SIZE + 1]) if form.is_valid() else []
    context = {
        "form": form,
        "rows": [(each, _facts(each)) for each in found[:PAGE_SIZE]],
        "older": found[PAGE_SIZE - 1].pk if len(found) > PAGE_SIZE else None,
    }
    return render(request, "compliance/log.html", context)


def _facts(change: Change) -> str:
    facts = {name: value for name, value in change.entry.read_body().items() if name != "actor"}
    return ", ".join(
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in facts.items()
        if value not in ("", {}, [], None)
    )


@vary_on_headers("HX-Request")
def integrity(request: Request) -> HttpResponse:
    context = {
        "running": Check.objects.filter(finished_at=None).first(),
        "checks": Check.objects.exclude(finished_at=None)[:10],
        "next_due": checking.next_due(),
        "head": Head.objects.get(),
        "key": ",".join(signing.verifier_keys()),
        "checkpoint": Checkpoint.objects.order_by("size").last(),
        "rotated": Succession.objects.filter(of=Succession.Of.TRAIL).last(),
    }
    return render(request, "compliance/integrity.html" + "#checks" * bool(request.htmx), context)


@require_POST
@not_auditors
def check(request: Request) -> HttpResponse:
    checking.ask(actor=request.user.username)
    return redirect("integrity")


@require_POST
def checkpoint(request: Request) -> HttpResponse:
    try:
        signed = signing.sign_checkpoint(to_hand_out=True)
    except signing.Forked as error:
        return HttpResponse(str(error), "text/plain", status=409)
    name = content_disposition_header(True, f"checkpoint-{signed.size}.txt")
    return HttpResponse(
        signed.note, "text/plain; charset=utf-8", headers={"Content-Disposition": name}
    )
