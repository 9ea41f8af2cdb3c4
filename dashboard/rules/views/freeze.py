from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from dashboard.accounts.access import Request, admin_only
from dashboard.rules import drafts, freeze, safer_defaults
from dashboard.rules.differences import FREEZE
from dashboard.rules.forms.freeze import FreezeForm
from dashboard.rules.views.publishing import TROUBLES, announce


@admin_only
def switch(request: Request) -> HttpResponse:
    running = freeze.current()
    rule = running.rule if running else drafts.shipped_rules()[FREEZE]
    form = FreezeForm(request.POST or None, rule=rule)
    try:
        if "lift" in request.POST:
            return announce(request, freeze.switch({}, actor=request.user.username))
        if form.is_valid():
            return announce(request, freeze.switch(form.settings, actor=request.user.username))
    except drafts.Conflict:
        form.add_error(None, "Someone published at the same moment. Try again.")
    except TROUBLES as error:
        form.add_error(None, str(error))
    return render(request, "rules/freeze.html", {"form": form, "running": running})


def banner(request: Request) -> HttpResponse:
    """For a page that stays open while a freeze starts or ends."""
    return render(request, "console.html#banner")


def in_context(request: HttpRequest) -> dict[str, object]:
    """A context processor. Only a page that shows the banners looks these up."""
    return {"freeze": freeze.current, "safer_defaults": safer_defaults.waiting}
