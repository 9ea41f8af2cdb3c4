"""Send one message through apprise.

An apprise URL can name a file to read or another host to reach. So we build each service from the
parts of an ordinary address, and never give apprise what an admin typed.
"""

import html
import logging
import re
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from django.conf import settings

from dashboard.alerts.addresses import Forbidden, check_host
from dashboard.alerts.models import Destination, Message
from dashboard.display import visible

if TYPE_CHECKING:
    from apprise import NotifyBase

Kind = Destination.Kind

LONGEST = 700  # Of a message's text. Escaped, it is still within what every service takes.
WAIT_SECONDS = 10
UNACCEPTABLE = (400, 413, 422)
MAIL_MODES = {"smtp": "starttls", "smtps": "ssl", "smtp+insecure": "insecure"}
# What is left of apprise's JSON is what an incoming webhook of Slack or Mattermost takes.
SLACK_FIELDS = {"message": "text", "version": "", "title": "", "type": "", "attachments": ""}
# Places where a mention or a link could start. A zero-width space there leaves only text.
_LIVE = re.compile(
    r"(?<=@)(?<![A-Za-z0-9]@)|(?<=<)|(?<=\])(?=\s*[(\[:])|(?<=:)(?=//)|(?<=&)(?=[#\w]+;)"
)


class Undelivered(Exception):
    """Its message names no secret."""

    def __init__(self, cause: str, *, is_final: bool = False) -> None:
        super().__init__(cause)
        self.is_final = is_final


def send(destination: Destination, message: Message) -> None:
    from apprise import Apprise  # It takes a second and 26 MB to load, and many servers never send.

    try:
        check_host(destination.host)
    except Forbidden as error:
        raise Undelivered(str(error)) from None
    except (OSError, UnicodeError):
        raise Undelivered(f"{destination.host} could not be looked up.") from None
    title, body = compose(destination.kind, message)
    result = Apprise(service_of(destination)).notify(body, title, log_level=logging.WARNING)
    if not result:
        if status := re.search(r"error=(\d{3})", " ".join(map(str, result.logs()))):
            answer = f"{destination.host} answered {status[1]}."
            raise Undelivered(answer, is_final=int(status[1]) in UNACCEPTABLE)
        refusal = ", or refused the password or an address" * (destination.kind == Kind.EMAIL)
        raise Undelivered(f"{destination.host} could not be reached{refusal}.")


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


def service_of(destination: Destination) -> "NotifyBase | None":
    from apprise import Apprise, AppriseAsset

    if not (parts := _parts(destination)):
        return None
    asset = AppriseAsset(app_id="Hookwatch", http_redirects=False, async_mode=False)
    return Apprise.instantiate(parts | {"rto": WAIT_SECONDS, "cto": WAIT_SECONDS}, asset)


def _parts(destination: Destination) -> dict[str, Any]:
    url = urlsplit(destination.address)
    query = dict(parse_qsl(url.query, keep_blank_values=True))
    host = f"[{url.hostname}]" if ":" in destination.host else url.hostname
    parts = {"host": host, "port": url.port, "secure": url.scheme == "https"}
    login = {"user": url.username, "password": url.password}
    parts |= {name: unquote(value) for name, value in login.items() if value}
    if destination.kind == Kind.TEAMS:
        from apprise.plugins.workflows import NotifyWorkflows

        known = urlencode({name: query.get(name, "") for name in ("api-version", "sig")})
        address = url._replace(query=known).geturl()
        workflow = NotifyWorkflows.parse_native_url(address)  # type: ignore[no-untyped-call]
        return {**workflow, "include_image": False} if workflow else {}
    if destination.kind == Kind.EMAIL:
        letter = {"from_addr": destination.sender, "targets": destination.recipients}
        server = {"smtp_host": url.hostname, "secure_mode": MAIL_MODES[url.scheme]}
        return {**parts, **letter, **server, "schema": "mailto", "format": "text"}
    fields = SLACK_FIELDS if destination.kind == Kind.SLACK else {"attachments": ""}
    return {**parts, "schema": "json", "fullpath": url.path, "params": query, "payload": fields}
