"""Codes from an authenticator app, as in RFC 6238."""

import time

import pyotp
import segno
from django.utils.crypto import constant_time_compare

from dashboard.accounts.models import User
from dashboard.trail import keys, log

STEP_SECONDS = 30


def new_secret() -> str:
    return keys.seal(pyotp.random_base32())


def shown(sealed: str, user: User) -> dict[str, object]:
    """The secret to type, and the dark squares of the code to scan."""
    secret = keys.unseal(sealed)
    uri = pyotp.TOTP(secret).provisioning_uri(user.username, issuer_name="Hookwatch")
    rows = list(segno.make(uri, micro=False).matrix_iter(border=4))
    squares = (
        f"M{x} {y}h1v1h-1z" for y, row in enumerate(rows) for x, dark in enumerate(row) if dark
    )
    return {"secret": secret, "size": len(rows), "path": "".join(squares)}


def spend(user: User, sealed: str, code: str) -> bool:
    """A phone's clock may be a step out."""
    now, codes = int(time.time()) // STEP_SECONDS, pyotp.HOTP(keys.unseal(sealed))
    return any(
        constant_time_compare(codes.at(step), "".join(code.split()))
        and User.objects.filter(pk=user.pk, totp_step__lt=step).update(totp_step=step)
        for step in (now, now - 1, now + 1)
    )


def switch_on(user: User, sealed: str) -> None:
    with log.writing():
        user.totp_sealed = sealed
        user.save(update_fields=["totp_sealed"])
        log.log_change("user.totp_added", actor=user.username, user=user.username)
