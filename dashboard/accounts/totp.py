"""Codes from an authenticator app, as in RFC 6238."""

import time
from typing import NamedTuple

import pyotp
import segno
from django.utils.crypto import constant_time_compare

from dashboard.accounts.models import User
from dashboard.trail import keys

STEP_SECONDS = 30


class Setup(NamedTuple):
    """The secret to type into an app, and the QR code to scan, as an SVG path."""

    secret: str
    size: int
    path: str


def new_secret() -> str:
    return keys.seal(pyotp.random_base32())


def setup(sealed: str, user: User) -> Setup:
    secret = keys.unseal(sealed)
    uri = pyotp.TOTP(secret).provisioning_uri(user.username, issuer_name="Hookwatch")
    rows = list(segno.make(uri, micro=False).matrix_iter(border=4))
    squares = (
        f"M{x} {y}h1v1h-1z" for y, row in enumerate(rows) for x, dark in enumerate(row) if dark
    )
    return Setup(secret, len(rows), "".join(squares))


def step_of(code: str, sealed: str) -> int | None:
    """The time step that has this code. A phone's clock may be one step out."""
    now, codes = int(time.time()) // STEP_SECONDS, pyotp.HOTP(keys.unseal(sealed))
    typed, steps = "".join(code.split()), (now, now - 1, now + 1)
    return next((step for step in steps if constant_time_compare(codes.at(step), typed)), None)


def spend(user: User, code: str) -> bool:
    """Accept a code from the user's app, only once."""
    step = step_of(code, user.totp_sealed)
    return bool(step and User.objects.filter(pk=user.pk, totp_step__lt=step).update(totp_step=step))
