"""Syslog: RFC 5424's messages, framed over TLS as in RFC 5425."""

import socket
import ssl
import time
from contextlib import suppress
from urllib.parse import urlsplit

from collector.model import Json
from dashboard.compliance.exports.ocsf import encode
from dashboard.compliance.forwarding.models import Forwarder
from dashboard.compliance.forwarding.shortening import shortened
from dashboard.compliance.forwarding.trust import Trust
from dashboard.core.outbound.connections import connect
from dashboard.trail.models import moment_of

PORT = 6514
LOG_AUDIT = 13
RESET_SECONDS = 0.05
_SEVERITIES = {1: 6, 2: 5, 3: 4, 4: 3, 5: 2}  # From OCSF's to syslog's.


def send(forwarder: Forwarder, records: list[Json]) -> None:
    """Syslog has no acknowledgement, but a receiver that closes without reading sends a reset."""
    messages = (message(each, forwarder.longest) for each in records)
    trust = Trust(forwarder.authority, forwarder.secret)
    port = urlsplit(forwarder.address).port or PORT
    started = time.monotonic()
    with (
        connect(forwarder.host, port, forwarder.TIMEOUT) as plain,
        trust.context.wrap_socket(plain, server_hostname=forwarder.host) as connection,
    ):
        trust.require_pinned(connection)
        handshake = time.monotonic() - started
        connection.sendall(b"".join(b"%d %s" % (len(each), each) for each in messages))
        with suppress(ssl.SSLEOFError):  # rsyslog hangs up without a TLS close_notify.
            connection.unwrap()
        time.sleep(handshake + RESET_SECONDS)  # Two round trips, in which a reset would come.
        connection.getpeername()  # This fails after a reset.


def message(record: Json, longest: int) -> bytes:
    """A receiver would cut a long one in the middle of its JSON, so it is shortened here."""
    priority = 8 * LOG_AUDIT + _SEVERITIES[record["severity_id"]]
    when = moment_of(record["metadata"]["logged_time"]).isoformat(timespec="milliseconds")
    host, kind = socket.gethostname()[:255] or "-", record["metadata"]["event_code"][:32]
    head = f"<{priority}>1 {when} {host} hookwatch - {kind} - ".encode("ascii", "replace")
    return head + encode(shortened(record, longest - len(head)))
