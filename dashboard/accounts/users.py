"""Making users, and the one-time link that makes the first admin."""

from datetime import timedelta

from django.core import signing
from django.urls import reverse

from dashboard.accounts.models import Role, User
from dashboard.trail import log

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
        log.log_change("user.password_changed", actor=actor, user=user.username)


def needs_setup() -> bool:
    return not User.objects.filter(role=Role.ADMIN).exists()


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
