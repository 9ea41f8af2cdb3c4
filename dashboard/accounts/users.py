"""Changes to users, and the one-time link that makes the first admin."""

from datetime import timedelta
from typing import Any

from django.core import signing
from django.db import transaction
from django.db.models import F
from django.urls import reverse

from dashboard.accounts.models import Role, SignInRules, User
from dashboard.trail import bell, log

SETUP_LINK_LIFE = timedelta(hours=24)
_SETUP_SALT = "hookwatch.setup"


def add_user(user: User, role: str, *, actor: str) -> User:
    with log.writing():
        user.role = role
        user.save()
        log.log_change("user.added", actor=actor, user=user.username, role=role)
    return user


def change_password(user: User, *, actor: str) -> None:
    """Store the password that has been set on `user`, which ends their sessions."""
    with log.writing():
        user.save(update_fields=["password"])
        transaction.on_commit(recheck_sockets)
        log.log_change("user.password_changed", actor=actor, user=user.username)


class LastAdmin(Exception):
    def __init__(self) -> None:
        super().__init__("That is the only admin. Make another first.")


def change_user(user: User, *, actor: str, **changes: Any) -> None:
    """Of their role, their email or whether they are active. It ends their sessions."""
    with log.writing():
        own = User.objects.filter(pk=user.pk)
        before = own.values(*changes).get()
        if before == changes:
            return
        had_admin = _has_admin()
        own.update(**changes)
        if had_admin and not _has_admin() and not user.sso_subject:
            raise LastAdmin
        sign_out_everywhere(user)
        kind = "user.removed" if before.get("is_active") and not user.is_active else "user.changed"
        log.log_change(kind, actor=actor, user=user.username, before=before, after=changes)


def reset_totp(user: User, *, actor: str) -> None:
    """For a lost phone."""
    with log.writing():
        User.objects.filter(pk=user.pk).update(totp_sealed="", totp_step=0)
        sign_out_everywhere(user)
        log.log_change("user.totp_removed", actor=actor, user=user.username)


def require_totp(required: bool, *, actor: str) -> None:
    """Those who have none are signed out, and set it up when they next sign in."""
    with log.writing():
        if SignInRules.current().requires_totp != required:
            SignInRules(pk=1, requires_totp=required).save()
            for user in User.objects.filter(totp_sealed="", sso_subject="") if required else ():
                sign_out_everywhere(user)
            log.log_change("user.rules_changed", actor=actor, requires_totp=required)


def sign_out_everywhere(user: User) -> None:
    User.objects.filter(pk=user.pk).update(generation=F("generation") + 1)
    user.refresh_from_db()
    transaction.on_commit(recheck_sockets)


def recheck_sockets() -> None:
    bell.ring(bell.ACCESS_CHANGED)


def _has_admin() -> bool:
    return User.objects.filter(role=Role.ADMIN, is_active=True).exists()


def needs_setup() -> bool:
    return not _has_admin()


def setup_path() -> str:
    return reverse("setup", args=[signing.dumps("admin", salt=_SETUP_SALT)])


def is_open_setup_link(token: str) -> bool:
    try:
        signing.loads(token, salt=_SETUP_SALT, max_age=SETUP_LINK_LIFE)
    except signing.BadSignature:
        return False
    return needs_setup()


def add_first_admin(user: User) -> User | None:
    """None if someone else got there first."""
    with log.writing():
        return add_user(user, Role.ADMIN, actor=user.username) if needs_setup() else None
