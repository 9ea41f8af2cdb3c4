"""Explain a failure to reach another server: the cause, and what to do about it.

No sentence quotes an exception's own text, which may hold a URL with a secret in it.
"""

import errno
import http.client
import re
import smtplib
import socket
import ssl
from base64 import b64encode
from collections.abc import Iterator
from datetime import timedelta
from enum import Enum, auto
from http import HTTPStatus
from typing import NamedTuple

from urllib3.exceptions import ProxyError, SSLError

from dashboard.core.display import visible


class Fault(Enum):
    """What a failed delivery says about the next attempt."""

    RECEIVER = auto()  # Nothing would get through now.
    CONTENT = auto()  # This content will never be accepted.
    CONTENT_FOR_NOW = auto()  # This content may be accepted later, and other content meanwhile.
    UNCLEAR = auto()  # It is refused for good, but perhaps everything is. The next one will tell.


class DeliveryError(Exception):
    """Its message is stored and shown, so it must hold no secret."""

    def __init__(self, message: str, fault: Fault = Fault.RECEIVER, retry_after: int = 0) -> None:
        super().__init__(message)
        self.fault, self.retry_after = fault, timedelta(seconds=retry_after)


class TrustAdvice(NamedTuple):
    """What to do about a certificate, which depends on the settings that the caller offers."""

    unknown_authority: str
    wrong_name: str


SYSTEM_TRUST = TrustAdvice(
    "Add its certificate authority to the Hookwatch server's trust store.",
    "Use a name that the certificate lists.",
)

_CLOSED = (
    "closed the connection early. Check the port, whether it requires a client certificate, and "
    "its logs."
)

# From OpenSSL's x509_vfy.h.
_NOT_YET_VALID, _EXPIRED = 9, 10
_SELF_SIGNED = 18
_UNKNOWN_AUTHORITY = (2, 19, 20, 21)
_WRONG_NAME = (62, 64)

# By the end of OpenSSL's name for the reason. An alert is what the other side told us.
_TLS_FAILURES = {
    ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "PACKET_LENGTH_TOO_LONG"): (
        "did not answer with TLS. Check the port, and that TLS is enabled on it."
    ),
    ("ALERT_CERTIFICATE_REQUIRED",): (
        "requires a client certificate. Give Hookwatch one, or stop requiring it."
    ),
    ("ALERT_UNKNOWN_CA", "_CERTIFICATE", "CERTIFICATE_EXPIRED", "CERTIFICATE_UNKNOWN"): (
        "rejected Hookwatch's client certificate. Check that it is valid and trusted there."
    ),
    ("ALERT_PROTOCOL_VERSION", "UNSUPPORTED_PROTOCOL"): (
        "supports only obsolete versions of TLS. Enable TLS 1.2 or later on it."
    ),
    ("ALERT_HANDSHAKE_FAILURE", "ALERT_INSUFFICIENT_SECURITY"): (
        "refused the TLS handshake. Check its cipher suites, and whether it requires a client "
        "certificate."
    ),
}

_HTTP_ADVICE = {
    (400, 415, 422): "It did not accept the content. Check that the address is for this service.",
    (401, 403): "Check that the token or address is still valid, and that no firewall blocks it.",
    (404, 405, 410): "Check the address, which may be mistyped or no longer exist.",
    (407,): "Check the proxy's user name and password in HTTPS_PROXY or HTTP_PROXY.",
    (413,): "Raise its limit on the size of a request.",
    (408, 429): "It is busy or limits the rate. If this lasts, raise its limit.",
    range(300, 400): "Redirects are not followed. Enter the address that it redirects to.",
    range(500, 600): "The fault is on its side. If this lasts, check its logs.",
}

_SMTP_ADVICE = {
    (530,): "It requires a sign-in or TLS. Check the address's scheme, user name and password.",
    (534, 535, 538): "Check the user name and password in the address.",
    range(400, 500): "This is usually temporary. If it lasts, check the mail server's logs.",
}


class PinMismatch(OSError):
    """The server's certificate is not the pinned one."""


def explain_error(error: BaseException, host: str, *, advice: TrustAdvice = SYSTEM_TRUST) -> str:
    """Explain an exception from socket, ssl, smtplib, urllib3 or requests."""
    causes = list(_causes(error))
    if any(isinstance(each, ProxyError) for each in causes):
        return (
            f"The proxy could not be reached, or refused to connect to {host}. "
            "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY on the Hookwatch server."
        )
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return f"The TLS certificate of {host} {_certificate_fault(cause, advice)}"
        if fault := _connection_fault(cause):
            return f"{host} {fault}"
    if any(isinstance(each, ssl.SSLError | SSLError) for each in causes):
        return f"The TLS connection to {host} failed. Check its TLS settings and its logs."
    return f"{host} could not be reached. Check the address, and that the service is running."


def explain_http_status(status: int, host: str, reason: str = "") -> str:
    """`reason` is the server's own explanation, from which any secret has been removed."""
    phrase = next((each.phrase for each in HTTPStatus if each == status), "")
    answer = f"{status} {phrase}".strip() + (f" ({reason.rstrip('.')})" if reason else "")
    advice = (text for statuses, text in _HTTP_ADVICE.items() if status in statuses)
    return f"{host} answered {answer}. {next(advice, 'Check the address and its logs.')}"


def explain_smtp_reply(code: int, host: str, text: str) -> str:
    """Explain a reply that refuses all mail. Any secret has been removed from `text`."""
    advice = (advice for codes, advice in _SMTP_ADVICE.items() if code in codes)
    otherwise = "Check that it accepts mail from this server and this sender."
    return f"{host} answered {code} {text.rstrip('.')}. {next(advice, otherwise)}"


def without_secrets(answer: str, *secrets: str) -> str:
    """Make another server's answer safe to store and show. It may echo what it was sent."""
    for secret in filter(None, secrets):
        for form in (secret, b64encode(secret.encode()).decode()):
            answer = answer.replace(form, "[secret]")
    return visible(re.sub(r"\s+", " ", answer).strip())


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """The exception and those that it wraps, outermost first."""
    while error is not None:
        yield error
        wrapped = (each for each in error.args if isinstance(each, BaseException))
        error = next(wrapped, None) or error.__cause__ or error.__context__


def _certificate_fault(error: ssl.SSLCertVerificationError, advice: TrustAdvice) -> str:
    code = getattr(error, "verify_code", None)  # Only OpenSSL gives one, and macOS does not.
    if code == _EXPIRED:
        return "has expired. Renew it, or check the Hookwatch server's clock."
    if code == _NOT_YET_VALID:
        return "is not valid yet. Check its dates, and the Hookwatch server's clock."
    if code in _WRONG_NAME:
        return f"was issued for another host name. {advice.wrong_name}"
    if code == _SELF_SIGNED:
        return f"is self-signed. {advice.unknown_authority}"
    if code in _UNKNOWN_AUTHORITY:
        return (
            f"is from an unknown authority, or its chain is incomplete. {advice.unknown_authority}"
        )
    return f"is not trusted. {advice.unknown_authority}"


def _connection_fault(error: BaseException) -> str:
    match error:
        case PinMismatch():
            return (
                "presented a certificate that is not the pinned one. "
                "If it was renewed, pin the new one."
            )
        case socket.gaierror(errno=socket.EAI_AGAIN):
            return "could not be looked up, as DNS did not answer. Check the server's DNS settings."
        case socket.gaierror() | UnicodeError():
            return "was not found in DNS. Check the spelling of the host name."
        case ConnectionRefusedError():
            return "refused the connection. Check the port, and that the service is running."
        case TimeoutError():
            return "did not answer in time. Check the port, and any firewall on the way."
        case ConnectionError() | ssl.SSLEOFError() | ssl.SSLZeroReturnError():
            return _CLOSED
        case ssl.SSLError():
            reason = getattr(error, "reason", None) or ""
            return next((text for ends, text in _TLS_FAILURES.items() if reason.endswith(ends)), "")
        case smtplib.SMTPNotSupportedError():
            return "does not offer STARTTLS or sign-in. Check the address's scheme and port."
        case smtplib.SMTPResponseException():
            return "did not answer with SMTP. Check the address's scheme and port."
        case smtplib.SMTPServerDisconnected(__context__=None) | OSError(errno=errno.ENOTCONN):
            return _CLOSED
        case http.client.HTTPException():
            return "did not answer with valid HTTP. Check the address's scheme and port."
        case OSError(errno=errno.ENETUNREACH | errno.EHOSTUNREACH):
            return "has no network route to it. Check the address, and the server's firewall."
    return ""
