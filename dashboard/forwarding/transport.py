"""What the two protocols share."""

import ssl
import tempfile

from dashboard.forwarding.models import Forwarder
from dashboard.trail import keys

TIMEOUT_SECONDS = 30


class Undelivered(Exception):
    """Nothing is ever skipped: the same entries are sent again."""

    def __init__(self, message: str, *, wait: int = 0, is_too_large: bool = False) -> None:
        super().__init__(message)
        self.wait, self.is_too_large = wait, is_too_large


def tls_context(authority: str, identity: str = "") -> ssl.SSLContext:
    context = ssl.create_default_context(cadata=authority or None)
    if identity:
        with tempfile.NamedTemporaryFile("w") as file:  # OpenSSL takes a key only from a file.
            file.write(identity)
            file.flush()
            context.load_cert_chain(file.name, password="")
    return context


def secret_of(forwarder: Forwarder) -> str:
    return keys.unseal(forwarder.sealed) if forwarder.sealed else ""
