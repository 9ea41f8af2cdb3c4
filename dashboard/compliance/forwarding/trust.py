"""How a forwarder authenticates its receiver: by an authority and host name, or by a pin.

Splunk's default certificate names no host, and its authority is the same in every copy of Splunk.
So anyone can get a certificate from that authority, and only a pin tells one Splunk from another.
"""

import re
import ssl
import tempfile
from hashlib import sha256

from cryptography import x509
from cryptography.hazmat.primitives import hashes

from dashboard.core.outbound.connections import client_context
from dashboard.core.outbound.errors import PinMismatch, TrustAdvice

ADVICE = TrustAdvice(
    "Under “Certificate to trust”, enter its authority's certificate, or pin its own.",
    "Use a name that it lists, or pin it under “Certificate to trust”, as Splunk's default needs.",
)
_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(PRIVATE KEY-----|\Z)\s*", re.DOTALL)
# Also as `openssl x509 -fingerprint -sha256` prints it.
_FINGERPRINT = re.compile(r"(?:sha256 fingerprint=)?((?:[0-9a-f]{2}[: ]?){32})", re.IGNORECASE)


class Trust:
    def __init__(self, trusted: str, identity: str = "") -> None:
        """`trusted` is what the admin gave, and `identity` our own key and certificate."""
        self.fingerprint = _pin_in(trusted)
        if self.fingerprint:  # The pin takes the place of both checks.
            self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            self.context.check_hostname, self.context.verify_mode = False, ssl.CERT_NONE
        else:
            self.context = client_context(trusted)
        if identity:
            with tempfile.NamedTemporaryFile("w") as file:  # OpenSSL takes a key only from a file.
                file.write(identity)
                file.flush()
                self.context.load_cert_chain(file.name, password="")

    def require_pinned(self, connection: ssl.SSLSocket) -> None:
        offered = connection.getpeercert(binary_form=True) or b""
        if self.fingerprint and sha256(offered).hexdigest() != self.fingerprint:
            raise PinMismatch


def without_keys(pem: str) -> str:
    """Splunk's server.pem also holds its private key, which we must neither store nor show."""
    return _KEY.sub("", pem).strip()


def describe(trusted: str) -> str:
    """Describe the setting for the audit log."""
    if not trusted:
        return "the system's trust store"
    if pin := _pin_in(trusted):
        return f"the pinned certificate {pin[:16]}"
    return f"the custom authority {sha256(''.join(trusted.split()).encode()).hexdigest()[:16]}"


def _pin_in(trusted: str) -> str:
    """A server's certificate is pinned, unless it names hosts and comes with its authority."""
    if not trusted:
        return ""
    if typed := _FINGERPRINT.fullmatch(trusted.strip()):
        return re.sub("[: ]", "", typed[1]).lower()
    try:
        first, *chain = x509.load_pem_x509_certificates(trusted.encode())
        extensions = {type(each.value): each.value for each in first.extensions}
    except ValueError:  # OpenSSL is more lenient, and may still take it as an authority.
        return ""
    constraints = extensions.get(x509.BasicConstraints)
    # The oldest authorities have no extensions, and are known only by having issued themselves.
    is_authority = constraints.ca if constraints else first.issuer == first.subject
    if is_authority or (chain and x509.SubjectAlternativeName in extensions):
        return ""
    return first.fingerprint(hashes.SHA256()).hex()
