from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from dashboard.accounts.access import Request
from dashboard.compliance.integrity import checking
from dashboard.compliance.integrity.models import Check
from dashboard.core.pages import attachment, render_live
from dashboard.trail import signing
from dashboard.trail.models import Checkpoint, Head, Succession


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
    return render_live(request, "compliance/integrity.html#checks", context)


@require_POST
def check(request: Request) -> HttpResponse:
    checking.ask(actor=request.user.username)
    return redirect("integrity")


@require_POST
def checkpoint(request: Request) -> HttpResponse:
    try:
        signed = signing.sign_checkpoint(to_hand_out=True)
    except signing.Forked as error:
        return HttpResponse(str(error), "text/plain", status=409)
    return attachment(signed.note, f"checkpoint-{signed.size}.txt", "text/plain; charset=utf-8")
