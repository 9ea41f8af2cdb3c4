"""Send one message, in the form that its destination takes."""

import html
import json
import re
from typing import Any
from urllib.parse import parse_qs, urlsplit

from cryptography.fernet import InvalidToken
from django.conf import settings

from dashboard.alerts import mail
from dashboard.alerts.addresses import Forbidden
from dashboard.alerts.failures import WAIT_SECONDS, Blame, Undelivered
from dashboard.alerts.models import Destination, Message
from dashboard.alerts.posting import post
from dashboard.core.connections import explain_error, explain_http_status
from dashboard.core.display import visible
from dashboard.core.tls import client_context

Kind = Destination.Kind

LONGEST = 700  # Of a message's text. Escaped, it is still within what every service takes.
UNACCEPTABLE = (400, 413, 415, 422)
UNAVAILABLE = (408, 429, 502, 503, 504)
# Places where a mention or a link could start. A zero-width space there leaves only text.
_LIVE = re.compile(
    r"(?<=@)(?<![A-Za-z0-9]@)|(?<=<)|(?<=\])(?=\s*[(\[:])|(?<=:)(?=//)|(?<=&)(?=[#\w]+;)"
)


def host_in(address: str, kind: str) -> str:
    """Raises `ValueError` if it is not an address of that kind."""
    url = urlsplit(address)
    schemes = mail.PORTS if kind == Kind.EMAIL else ("http", "https")
    # Parsers differ on where the host ends, if there is a backslash or a blank.
    is_plain = url.scheme in schemes and url.port != 0 and not re.search(r"[\s\\]", address)
    is_workflow = "/workflows/" in url.path and "sig" in parse_qs(url.query)
    if not (is_plain and url.hostname) or (kind == Kind.TEAMS and not is_workflow):
        raise ValueError
    return url.hostname


def send(destination: Destination, message: Message) -> None:
    """Raises `Undelivered` unless everyone for whom it is meant has it."""
    title, body = compose(destination.kind, message)
    try:
        if destination.kind == Kind.EMAIL:
            mail.send(destination, title, body, message.settled)
        else:
            _post(destination, payload(destination.kind, title, body))
    except Forbidden as error:
        raise Undelivered(str(error)) from None
    except InvalidToken:
        raise Undelivered("Its address was encrypted with another key. Enter it again.") from None
    except (OSError, UnicodeError) as error:
        raise Undelivered(explain_error(error, destination.host)) from None


def _post(destination: Destination, sent: dict[str, Any]) -> None:
    address, headers = destination.address, {"Content-Type": "application/json"}
    if destination.kind == Kind.TEAMS:  # Workflows are served only over TLS.
        address = urlsplit(address)._replace(scheme="https").geturl()
    data = json.dumps(sent).encode()
    status, wait, _ = post(address, data, headers, timeout=WAIT_SECONDS, tls=client_context())
    if not 200 <= status < 300:
        said = explain_http_status(status, destination.host)
        raise Undelivered(said, _blame_for(status), wait=wait)


def _blame_for(status: int) -> Blame:
    if status in UNACCEPTABLE:
        return Blame.MESSAGE
    if status in UNAVAILABLE or status < 400:
        return Blame.DESTINATION
    # A 403 may be for a revoked webhook, or from a firewall that dislikes one message's text.
    return Blame.EITHER if status < 500 else Blame.MESSAGE_FOR_NOW


def payload(kind: str, title: str, body: str) -> dict[str, Any]:
    if kind == Kind.SLACK:
        return {"text": body}
    if kind == Kind.WEBHOOK:
        return {"version": "1.0", "title": title, "message": body, "type": "info"}
    heading = {"style": "heading", "weight": "Bolder", "size": "Large"}
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.4",
        "body": [
            {"type": "TextBlock", "text": title, "wrap": True, **heading},
            {"type": "TextBlock", "text": body, "wrap": True},
        ],
        "msteams": {"width": "full"},
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": None}
    return {"type": "message", "attachments": [attachment | {"content": card}]}


def compose(kind: str, message: Message) -> tuple[str, str]:
    """The title and the body. Our own link is the only one that works."""
    title, text = visible(message.title).replace("\n", " "), visible(message.text)[:LONGEST]
    link = settings.PUBLIC_URL + message.path if settings.PUBLIC_URL and message.path else ""
    if kind != Kind.WEBHOOK:
        title, text = (_LIVE.sub("\u200b", part) for part in (title, text))
    if kind == Kind.SLACK:
        title, text = "", html.escape(f"*{title}*\n{text}", quote=False)
    elif kind == Kind.TEAMS and link:
        link = f"[Open in Hookwatch]({link})"
    return title, f"{text}\n\n{link}".strip()
