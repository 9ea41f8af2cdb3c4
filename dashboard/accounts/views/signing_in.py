"""Signing in and out. Each end of it is an entry, and so is each failure."""

import time

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from dashboard.accounts import sso, throttle, totp, users
from dashboard.accounts.access import Request
from dashboard.accounts.forms import CodeForm, NewUserForm
from dashboard.accounts.looks import note_look
from dashboard.accounts.models import SignInRules, User
from dashboard.accounts.throttle import Throttled, client_address
from dashboard.trail import log

CODE_SECONDS = 600  # From the password to the code.
NO_ONE = "(not signed in)"


@never_cache
@sensitive_post_parameters()
@login_not_required
def sign_in(request: HttpRequest) -> HttpResponse:
    form, next = AuthenticationForm(request, request.POST or None), _next(request)
    context = {
        "form": form,
        "next": next,
        "needs_setup": users.needs_setup,
        "has_sso": bool(settings.OIDC),
    }
    if not form.is_bound:
        return render(request, "accounts/sign_in.html", context)
    name = User.normalize_username(request.POST.get("username", "").strip()[:150]).replace("\0", "")
    try:
        attempt = throttle.begin(name, client_address(request))
    except Throttled as error:
        return _throttled(request, error)
    if not form.is_valid():
        is_known = User.objects.filter(username=name).exists()  # Or it may be a password.
        _log("user.sign_in_failed", request, name if is_known else "(unknown)", "password")
        return render(request, "accounts/sign_in.html", context)
    user = form.get_user()
    if user.totp_sealed or SignInRules.current().requires_totp:
        attempt.delete()  # Only this one: a password must not buy more guesses at the code.
        await_code(request, user, next)
        return redirect("code")
    throttle.forgive(attempt)
    return _admit(request, user, "password", next)


def await_code(request: HttpRequest, user: User, next: str) -> None:
    request.session.cycle_key()
    request.session["awaited"] = {
        "user": user.pk,
        "hash": user.get_session_auth_hash(),
        "until": time.time() + CODE_SECONDS,
        "next": next,
        "new": "" if user.totp_sealed else totp.new_secret(),
    }


@never_cache
@sensitive_post_parameters()
@login_not_required
def code(request: HttpRequest) -> HttpResponse:
    """The second step, which is also where an authenticator is set up."""
    awaited = request.session.get("awaited", {})
    user = User.objects.filter(pk=awaited.get("user"), is_active=True).first()
    if (
        not user
        or awaited["until"] < time.time()
        or awaited["hash"] != user.get_session_auth_hash()
    ):
        return redirect("sign-in")
    form, sealed = CodeForm(request.POST or None), user.totp_sealed or awaited["new"]
    if form.is_valid():
        try:
            attempt = throttle.begin(user.username, client_address(request))
        except Throttled as error:
            return _throttled(request, error)
        if totp.spend(user, sealed, form.cleaned_data["code"]):
            throttle.forgive(attempt)
            if not user.totp_sealed:
                totp.switch_on(user, sealed)
            del request.session["awaited"]
            return _admit(request, user, "password and code", awaited["next"])
        _log("user.sign_in_failed", request, user.username, "code")
        form.add_error("code", "That code is wrong, or has been used. Wait for the next.")
    new = None if user.totp_sealed else totp.shown(sealed, user)
    return render(request, "accounts/code.html", {"form": form, "new": new})


@never_cache
@login_not_required
def single_sign_on(request: HttpRequest, is_back: bool = False) -> HttpResponse:
    if not settings.OIDC:
        raise Http404
    try:
        if not is_back:
            request.session["next"], path = _next(request), reverse("sso-callback")
            return sso.begin(
                settings.OIDC,
                request,
                settings.PUBLIC_URL + path
                if settings.PUBLIC_URL
                else request.build_absolute_uri(path),
            )
        user = sso.finish(settings.OIDC, request)
    except sso.Refused as refusal:
        if refusal.username:  # The provider vouched for them, so a stranger cannot fill the trail.
            _log("user.sign_in_failed", request, refusal.username, "single sign-on")
        messages.error(request, str(refusal))
        return redirect("sign-in")
    response = _admit(request, user, "single sign-on", request.session.pop("next", reverse("feed")))
    request.session.set_expiry(timezone.now() + sso.SESSION_LIFE)
    return response


@require_POST
def sign_out(request: Request) -> HttpResponse:
    name = request.user.username
    auth.logout(request)
    log.log_change("user.signed_out", actor=name, user=name)
    users.recheck_sockets()
    return redirect("sign-in")


@login_not_required
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not users.is_open_setup_link(token):
        return render(request, "accounts/setup.html", status=410)
    form = NewUserForm(request.POST or None)
    if form.is_valid() and (admin := users.add_first_admin(form.save(commit=False))):
        return _admit(request, admin, "setup link", reverse("feed"))
    return render(request, "accounts/setup.html", {"form": form})


def _admit(request: HttpRequest, user: User, by: str, next: str) -> HttpResponse:
    _log("user.signed_in", request, user.username, by)
    auth.login(request, user)
    return redirect(next)


def _log(kind: str, request: HttpRequest, name: str, by: str) -> None:
    actor = name if kind == "user.signed_in" else NO_ONE
    log.log_change(kind, actor=actor, user=name, by=by, address=client_address(request))


def _throttled(request: HttpRequest, error: Throttled) -> HttpResponse:
    note_look("user.throttled", actor=NO_ONE, address=client_address(request))
    response = render(request, "accounts/throttled.html", {"error": error}, status=429)
    response["Retry-After"] = throttle.WINDOW.seconds
    return response


def _next(request: HttpRequest) -> str:
    next = request.POST.get("next") or request.GET.get("next", "")
    is_ours = url_has_allowed_host_and_scheme(next, request.get_host()) and next.startswith(
        ("/", "http://", "https://")
    )
    return next if is_ours else reverse("feed")
