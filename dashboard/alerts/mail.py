"""Send a message by SMTP, one letter for each recipient, so that each has an outcome."""

import smtplib
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from email import policy, utils
from email.message import EmailMessage
from urllib.parse import unquote, urlsplit

from django.utils.encoding import punycode

from dashboard.alerts.addresses import connect
from dashboard.alerts.failures import WAIT_SECONDS, Blame, Undelivered, without_secrets
from dashboard.alerts.models import Destination
from dashboard.core.connections import explain_smtp_reply
from dashboard.core.tls import client_context

PORTS = {"smtp": 587, "smtps": 465, "smtp+insecure": 25}
CLOSING, SIGN_IN_REQUIRED = 421, 530  # These answer any command, and are about no one recipient.


class _Plain(smtplib.SMTP):
    def _get_socket(self, host: str, port: int, timeout: float) -> socket.socket:
        return connect(host, port, timeout)


class _Secure(_Plain):
    def _get_socket(self, host: str, port: int, timeout: float) -> socket.socket:
        plain = super()._get_socket(host, port, timeout)
        return client_context().wrap_socket(plain, server_hostname=host)


def send(destination: Destination, subject: str, text: str, settled: dict[str, str]) -> None:
    """Write to those who are not in `settled`, and add each who has it or is refused for good."""
    recipients, deferrals = destination.recipients.replace(",", " ").split(), []
    try:
        with _session(destination) as session:
            for recipient in (each for each in recipients if each not in settled):
                code, answer = _submit(session, _letter(destination, recipient, subject, text))
                said = f"{code} {_quoted(destination, answer)}."
                if code < 400:
                    settled[recipient] = ""
                elif code >= 500:
                    settled[recipient] = f"{recipient} was refused: {said}"
                else:
                    deferrals.append(f"{recipient} was deferred: {said}")
    except smtplib.SMTPResponseException as error:
        if not 400 <= error.smtp_code < 600:  # It is no mail server.
            raise
        words = _quoted(destination, error.smtp_error)
        raise Undelivered(explain_smtp_reply(error.smtp_code, destination.host, words)) from None
    if failures := [*filter(None, settled.values()), *deferrals]:
        raise Undelivered(" ".join(failures), Blame.MESSAGE_FOR_NOW if deferrals else Blame.MESSAGE)


@contextmanager
def _session(destination: Destination) -> Iterator[smtplib.SMTP]:
    url = urlsplit(destination.address)
    kind, port = _Secure if url.scheme == "smtps" else _Plain, url.port or PORTS[url.scheme]
    with closing(kind(destination.host, port, timeout=WAIT_SECONDS)) as session:
        if url.scheme == "smtp":
            session.starttls(context=client_context())
        if url.username and url.password:
            session.login(unquote(url.username), unquote(url.password))
        yield session
        with suppress(OSError):  # It has the letters, however it takes its leave.
            session.quit()


def _submit(session: smtplib.SMTP, letter: EmailMessage) -> tuple[int, bytes | str]:
    """The server's answer for that letter."""
    try:
        session.send_message(letter)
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


def _letter(destination: Destination, recipient: str, subject: str, text: str) -> EmailMessage:
    letter, sender = EmailMessage(policy.SMTP), _in_ascii(destination.sender)
    letter["From"], letter["To"] = f"Hookwatch <{sender}>", _in_ascii(recipient)
    letter["Subject"], letter["Date"] = subject, utils.formatdate()
    letter["Message-ID"] = utils.make_msgid(domain=sender.rpartition("@")[2])
    letter["Auto-Submitted"] = "auto-generated"
    letter.set_content(text, cte="quoted-printable")
    return letter


def _in_ascii(address: str) -> str:
    name, _, domain = address.rpartition("@")
    return f"{name}@{punycode(domain)}"


def _quoted(destination: Destination, answer: bytes | str) -> str:
    url = urlsplit(destination.address)
    name, password = unquote(url.username or ""), unquote(url.password or "")
    words = answer.decode(errors="replace") if isinstance(answer, bytes) else answer
    words = without_secrets(words, f"\0{name}\0{password}", password)  # The first is AUTH PLAIN's.
    return words[:200].rstrip(".")
