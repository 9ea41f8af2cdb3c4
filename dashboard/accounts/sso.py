"""Single sign-on with OpenID Connect. The provider's groups decide the role at every sign-in."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from hashlib import sha256
from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse

from dashboard.accounts import users
from dashboard.accounts.models import User
from dashboard.environment import Oidc
from dashboard.trail import log
from dashboard.trail.events import text, texts

SESSION_LIFE = timedelta(hours=12)  # So a change at the provider holds by the next day.
PROVIDER = "(single sign-on)"


class Refused(Exception):
    def __init__(self, message: str, username: str = "") -> None:
        super().__init__(message)
        self.username = username


@cache
def _provider(issuer: str, client_id: str, client_secret: str, scope: str) -> Any:
    from authlib.integrations.django_client import OAuth  # Most servers never need it.

    return OAuth().register(
        "sso",
        client_id=client_id,
        client_secret=client_secret,
        server_metadata_url=f"{issuer}/.well-known/openid-configuration",
        client_kwargs={
            "scope": scope,
            "code_challenge_method": "S256",
            "default_timeout": 10,
        },
    )


@contextmanager
def _talking(oidc: Oidc) -> Iterator[Any]:
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError

    try:
        yield _provider(oidc.issuer, oidc.client_id, oidc.client_secret, oidc.scope)
    except (AuthlibBaseError, JoseError) as error:
        raise Refused(f"Single sign-on failed ({error.error!s:.40}). Try again.") from None
    except (OSError, ValueError):
        raise Refused("The identity provider cannot be reached.") from None


def begin(oidc: Oidc, request: HttpRequest, callback: str) -> HttpResponse:
    with _talking(oidc) as provider:
        response: HttpResponse = provider.authorize_redirect(request, callback)
    return response


def finish(oidc: Oidc, request: HttpRequest) -> User:
    with _talking(oidc) as provider:
        token = provider.authorize_access_token(request)
        if not (claims := dict(token.get("userinfo") or {})):
            raise Refused("The identity provider sent no ID token.")
        # Some providers put groups and names only in their UserInfo answer.
        wanted = {oidc.groups_claim, "email"}
        if not wanted <= claims.keys() and provider.server_metadata.get("userinfo_endpoint"):
            more = provider.userinfo(token=token)
            claims = {**more, **claims} if more.get("sub") == claims["sub"] else claims
    return user_for(oidc, claims)


def user_for(oidc: Oidc, claims: dict[str, Any]) -> User:
    """By the provider's subject alone. A name or an address that matches takes over no account."""
    subject = sha256(ascii((claims["iss"], claims["sub"])).encode()).hexdigest()
    groups = {*texts(claims, oidc.groups_claim), text(claims, oidc.groups_claim)}
    role = next((role for role, own in oidc.groups.items() if groups & own), "")
    email = text(claims, "email").lower()
    name = text(claims, "preferred_username") or email or text(claims, "sub")
    with log.writing():
        user = User.objects.filter(sso_subject=subject).first()
        if user and user.is_active and role:
            users.change_user(user, role=role, email=email[:254], actor=PROVIDER)
        elif user:
            users.sign_out_everywhere(user)
        elif role:
            user = users.add_user(_new_user(name, email, subject), role, actor=PROVIDER)
    if user and not user.is_active:
        raise Refused("An admin has removed you from Hookwatch.", user.username)
    if not user or not role:
        raise Refused("You are in no group that may use Hookwatch.", name[:150])
    return user


def _new_user(name: str, email: str, subject: str) -> User:
    if User.objects.filter(username__iexact=name).exists():
        raise Refused(f"Another user is called {name}. Ask an admin.", name)
    user = User(username=name, email=email, sso_subject=subject)
    user.set_unusable_password()
    try:
        user.clean_fields(exclude=["role"])
    except ValidationError:
        raise Refused("Your name or address at the provider is not one that can be used.") from None
    return user
