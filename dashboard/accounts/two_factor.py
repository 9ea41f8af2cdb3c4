"""Turning two-factor authentication on and off, and the recovery codes for a lost phone."""

from hashlib import sha256
from textwrap import wrap

from django.utils.crypto import get_random_string

from dashboard.accounts.models import SignInRules, User
from dashboard.accounts.users import log_user, sign_out_everywhere, unlock
from dashboard.trail import log

RECOVERY_CODES = 10
_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # None of these can be mistaken for another.
_LENGTH = 16  # That is 79 bits, so a plain hash protects a code.


def turn_on(user: User, sealed: str, step: int) -> list[str]:
    """Add or replace the user's app, and end their sessions. Return their new recovery codes."""
    with log.writing():
        before, after = ("on", "replaced") if user.totp_sealed else ("off", "on")
        User.objects.filter(pk=user.pk).update(totp_sealed=sealed, totp_step=step)
        sign_out_everywhere(user)
        _log_app("user.totp_added", user, user.username, before, after)
        return new_recovery_codes(user)


def turn_off(user: User, *, actor: str) -> None:
    """Remove the user's app, end their sessions, and lift any lockout."""
    with log.writing():
        with_app = User.objects.filter(pk=user.pk).exclude(totp_sealed="")
        if with_app.update(totp_sealed="", totp_step=0, recovery_codes=[]):
            sign_out_everywhere(user)
            _log_app("user.totp_removed", user, actor, "on", "off")
            unlock(user, actor=actor)


def require(required: bool, *, actor: str) -> None:
    """Users who have no app are signed out, and set one up when they next sign in."""
    with log.writing():
        if SignInRules.current().requires_totp != required:
            SignInRules(pk=1, requires_totp=required).save()
            for user in User.objects.filter(totp_sealed="", sso_subject="") if required else ():
                sign_out_everywhere(user)
            log.log_change(
                "user.rules_changed",
                actor=actor,
                name="Sign-in rules",
                requires_totp=required,
                before={"requires_totp": not required},
                after={"requires_totp": required},
            )


def new_recovery_codes(user: User) -> list[str]:
    """Replace the user's recovery codes. Only their hashes are stored."""
    codes = [
        "-".join(wrap(get_random_string(_LENGTH, _ALPHABET), 4)) for _ in range(RECOVERY_CODES)
    ]
    with log.writing():
        user.refresh_from_db(fields=["recovery_codes"])
        _store_codes("user.recovery_codes_made", user, list(map(_hash, codes)))
    return codes


def spend_recovery_code(user: User, code: str) -> bool:
    with log.writing():
        user.refresh_from_db(fields=["recovery_codes"])
        if (used := _hash(code)) not in user.recovery_codes:
            return False
        left = [each for each in user.recovery_codes if each != used]
        _store_codes("user.recovery_code_used", user, left)
    return True


def _hash(code: str) -> str:
    return sha256("".join(filter(str.isalnum, code.lower())).encode()).hexdigest()


def _store_codes(kind: str, user: User, hashes: list[str]) -> None:
    before, after = ({"recovery_codes": len(each)} for each in (user.recovery_codes, hashes))
    user.recovery_codes = hashes
    user.save(update_fields=["recovery_codes"])
    log_user(kind, user, user.username, before=before, after=after)


def _log_app(kind: str, user: User, actor: str, before: str, after: str) -> None:
    log_user(kind, user, actor, before={"authenticator": before}, after={"authenticator": after})
