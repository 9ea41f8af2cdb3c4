"""Who may see and do what. Every role reads and exports, analysts triage, and admins do all."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.contrib.sessions import middleware as sessions
from django.contrib.sessions.backends.db import SessionStore
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from dashboard.accounts.models import Role, User

P = ParamSpec("P")


class Request(HttpRequest):
    """A request that has passed the middleware."""

    user: User
    htmx: HtmxDetails


View = Callable[Concatenate[Request, P], HttpResponseBase]


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    def handle_no_permission(self, request: Any, view_func: Any) -> Any:
        if request.htmx:  # htmx would follow a redirect and put the sign-in page in a fragment.
            return HttpResponseClientRedirect(reverse("sign-in"))
        if request.method == "POST":  # Signing in leads to a GET, so go back to the form's page.
            return redirect_to_login(request.headers.get("Referer", reverse("feed")))
        return super().handle_no_permission(request, view_func)


class SessionMiddleware(sessions.SessionMiddleware):
    """A GET never deletes the session cookie.

    Changing a password replaces the session's key, while open pages are polling with the old one.
    Django's answer to such a poll deletes the cookie, which by then may hold the new key.
    """

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response = super().process_response(request, response)
        if request.method == "GET" and request.session.is_empty():
            response.cookies.pop(settings.SESSION_COOKIE_NAME, None)
        return response


def admin_only(view: View[P]) -> View[P]:
    return _only(view, Role.ADMIN)


def not_auditors(view: View[P]) -> View[P]:
    return _only(view, Role.ADMIN, Role.ANALYST)


def _only(view: View[P], *roles: str) -> View[P]:
    @wraps(view)
    def guarded(request: Request, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponseBase:
        if request.user.role not in roles:
            raise PermissionDenied(f"Only {'s and '.join(roles)}s can do that.")
        return view(request, *args, **kwargs)

    return guarded


def signed_in_as(session_key: str | None) -> str:
    """The session's username, or "". It is not cached, so that a socket notices a sign-out."""
    request = HttpRequest()
    request.session = SessionStore(session_key)
    return get_user(request).get_username()
