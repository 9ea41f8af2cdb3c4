"""Who may see and do what. Every role reads and exports; only admins change anything."""

from collections.abc import Callable
from functools import wraps
from importlib import import_module
from types import SimpleNamespace
from typing import Any, Concatenate, ParamSpec, cast

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from dashboard.accounts.models import User

P = ParamSpec("P")


class Request(HttpRequest):
    """A request that has passed the middleware."""

    user: User
    htmx: HtmxDetails


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    def handle_no_permission(self, request: Any, view_func: Any) -> Any:
        if request.htmx:  # htmx would follow a redirect and put the sign-in page in a fragment.
            return HttpResponseClientRedirect(reverse("sign-in"))
        if request.method == "POST":  # Signing in leads to a GET, so go back to the form's page.
            return redirect_to_login(request.headers.get("Referer", reverse("feed")))
        return super().handle_no_permission(request, view_func)


def admin_only(
    view: Callable[Concatenate[Request, P], HttpResponse],
) -> Callable[Concatenate[Request, P], HttpResponseBase]:
    @wraps(view)
    def guarded(request: Request, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponseBase:
        if not request.user.is_admin:
            raise PermissionDenied
        return view(request, *args, **kwargs)

    return guarded


def is_signed_in(session_key: str | None) -> bool:
    """Read afresh, so that a socket notices when its user signs out or is deactivated."""
    session = import_module(settings.SESSION_ENGINE).SessionStore(session_key)
    return get_user(cast(HttpRequest, SimpleNamespace(session=session))).is_authenticated
