"""Send a message by SMTP, as one email for each recipient, so that each has its own outcome."""

import smtplib
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from email import policy, utils
from email.message import EmailMessage
from urllib.parse import unquote, urlsplit

from django.utils.encoding import punycode

from dashboard.alerts.models import Destination
from dashboard.core.outbound.connections import client_context, connect
from dashboard.core.outbound.errors import DeliveryError, Fault, explain_smtp_reply, without_secrets

PORTS = {"smtp": 587, "smtps": 465, "smtp+insecure": 25}
CLOSING, SIGN_IN_REQUIRED = 421, 530  # These replies are about the session, not a recipient.


class _Plain(smtplib.SMTP):
    def _get_socket(self, host: str, port: int, timeout: float) -> socket.socket:
        return connect(host, port, timeout)


class _Secure(_Plain):
    def _get_socket(self, host: str, port: int, timeout: float) -> socket.socket:
        plain = super()._get_socket(host, port, timeout)
        return client_context().wrap_socket(plain, server_hostname=host)


def send(destination: Destination, subject: str, text: str, settled: dict[str, str]) -> None:
    """Send to each recipient who is not in `settled`. Add those accepted or refused for good."""
    recipients, deferrals = destination.recipients.replace(",", " ").split(), []
    try:
        with _session(destination) as session:
            for recipient in (each for each in recipients if each not in settled):
                code, answer = _submit(session, _compose(destination, recipient, subject, text))
                reply = f"{code} {_quoted(destination, answer)}."
                if code < 400:
                    settled[recipient] = ""
                elif code >= 500:
                    settled[recipient] = f"{recipient} was refused: {reply}"
                else:
                    deferrals.append(f"{recipient} was deferred: {reply}")
    except smtplib.SMTPResponseException as error:
        if not 400 <= error.smtp_code < 600:  # It is not a mail server.
            raise
        words = _quoted(destination, error.smtp_error)
        raise DeliveryError(explain_smtp_reply(error.smtp_code, destination.host, words)) from None
    if failures := [*filter(None, settled.values()), *deferrals]:
        fault = Fault.CONTENT_FOR_NOW if deferrals else Fault.CONTENT
        raise DeliveryError(" ".join(failures), fault)


@contextmanager
def _session(destination: Destination) -> Iterator[smtplib.SMTP]:
    url = urlsplit(destination.address)
    kind, port = _Secure if url.scheme == "smtps" else _Plain, url.port or PORTS[url.scheme]
    with closing(kind(destination.host, port, timeout=destination.TIMEOUT)) as session:
        if url.scheme == "smtp":
            session.starttls(context=client_context())
        if url.username and url.password:
            session.login(unquote(url.username), unquote(url.password))
        yield session
        with suppress(OSError):  # The mail is accepted, even if closing fails.
            session.quit()


def _submit(session: smtplib.SMTP, email: EmailMessage) -> tuple[int, bytes | str]:
    """Send one email, and return the server's reply."""
    try:
        session.send_message(email)
    except smtplib.SMTPRecipientsRefused as error:
        code, answer = next(iter(error.recipients.values()))
        if code in (CLOSING, SIGN_IN_REQUIRED):
            raise smtplib.SMTPResponseException(code, answer) from None
        return code, answer
    except smtplib.SMTPDataError as error:
        if error.smtp_code == CLOSING:
            raise
        return error.smtp_code, error.smtp_error
    return 250, b""


def _compose(destination: Destination, recipient: str, subject: str, text: str) -> EmailMessage:
    email, sender = EmailMessage(policy.SMTP), _in_ascii(destination.sender)
    email["From"], email["To"] = f"Hookwatch <{sender}>", _in_ascii(recipient)
    email["Subject"], email["Date"] = subject, utils.formatdate()
    email["Message-ID"] = utils.make_msgid(domain=sender.rpartition("@")[2])
    email["Auto-Submitted"] = "auto-generated"
    email.set_content(text, cte="quoted-printable")
    return email


def _in_ascii(address: str) -> str:
    name, _, domain = address.rpartition("@")
    return f"{name}@{punycode(domain)}"


def _quoted(destination: Destination, answer: bytes | str) -> str:
    url = urlsplit(destination.address)
    name, password = unquote(url.username or ""), unquote(url.password or "")
    words = answer.decode(errors="replace") if isinstance(answer, bytes) else answer
    words = without_secrets(words, f"\0{name}\0{password}", password)  # The first is AUTH PLAIN's.
    return words[:200].rstrip(".")
