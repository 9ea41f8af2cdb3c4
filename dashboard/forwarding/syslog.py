"""Syslog: RFC 5424's messages, framed over TLS as in RFC 5425."""

import socket
import ssl
import time
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from dashboard.exports.ocsf import Json, encode
from dashboard.forwarding.models import Forwarder
from dashboard.forwarding.transport import TIMEOUT_SECONDS, secret_of, tls_context
from dashboard.trail.models import moment_of

PORT = 6514
LOG_AUDIT = 13
RESET_SECONDS = 0.05
_SEVERITIES = {1: 6, 2: 5, 3: 4, 4: 3, 5: 2}  # OCSF's, and syslog's.


def send(forwarder: Forwarder, records: list[Json]) -> None:
    """Syslog confirms nothing, but a receiver that hangs up unread resets the connection."""
    messages = (message(each, forwarder.longest) for each in records)
    context = tls_context(forwarder.authority, secret_of(forwarder))
    address = forwarder.host, urlsplit(forwarder.address).port or PORT
    started = time.monotonic()
    with (
        socket.create_connection(address, TIMEOUT_SECONDS) as plain,
        context.wrap_socket(plain, server_hostname=forwarder.host) as connection,
    ):
        handshake = time.monotonic() - started
        connection.sendall(b"".join(b"%d %s" % (len(each), each) for each in messages))
        with suppress(ssl.SSLEOFError):  # rsyslog hangs up without a close of its own.
            connection.unwrap()
        time.sleep(handshake + RESET_SECONDS)  # Two round trips, in which a reset would come.
        connection.getpeername()  # Fails after one.


def message(record: Json, longest: int) -> bytes:
    """A receiver would cut a long one in the middle of its JSON, so it is shortened here."""
    priority = 8 * LOG_AUDIT + _SEVERITIES[record["severity_id"]]
    when = moment_of(record["metadata"]["logged_time"]).isoformat(timespec="milliseconds")
    host, kind = socket.gethostname()[:255] or "-", record["metadata"]["event_code"][:32]
    head = f"<{priority}>1 {when} {host} hookwatch - {kind} - ".encode("ascii", "replace")
    data, room = encode(record), longest
    if len(head + data) > longest:
        record = {name: record[name] for name in record if name not in ("raw_data", "unmapped")}
        metadata = record["metadata"] | {"is_truncated": True}
        while (
            len(head + (data := encode(_cut(record, room) | {"metadata": metadata}))) > longest
            and room > 16
        ):
            room //= 2
    return head + data


def _cut(value: Any, room: int) -> Any:
    if isinstance(value, dict):
        return {name: _cut(each, room) for name, each in value.items() if name != "email_addr"}
    if isinstance(value, list):
        return [_cut(each, room) for each in value[: room // 64 + 1]]
    return value[:room] if isinstance(value, str) else value
