"""Splunk's HTTP Event Collector."""

import json
import time
import uuid
from threading import Event
from typing import Any

from dashboard.alerts.failures import without_secrets
from dashboard.alerts.posting import post
from dashboard.compliance.exports.ocsf import Json, encode
from dashboard.compliance.forwarding.models import Forwarder
from dashboard.compliance.forwarding.transport import TIMEOUT_SECONDS, Undelivered, secret_of
from dashboard.compliance.forwarding.trust import Trust
from dashboard.core.connections import explain_http_status

EVENTS, ACKS = "/services/collector/event", "/services/collector/ack"
ACK_SECONDS = 300  # Without one by then, the batch is taken for lost.
MISCONFIGURED_SECONDS = 60
# Splunk's codes for a fault in an event, and not in the token or the index.
BAD_EVENT_CODES = (6, 12, 13, 15)
INCORRECT_INDEX = 7


def send(forwarder: Forwarder, records: list[Json], abandoned: Event) -> None:
    """A 200 means only that they were read. If it gives an ackId, wait until they are indexed."""
    fields = {"source": "hookwatch", "sourcetype": "ocsf:hookwatch"}
    fields |= {"index": forwarder.index} if forwarder.index else {}
    events = (encode({"time": each["time"] / 1000, **fields, "event": each}) for each in records)
    answer = _post(forwarder, EVENTS, b"\n".join(events))
    if answer.get("code") != 0:
        raise Undelivered(
            f"{forwarder.host} did not answer as an HTTP Event Collector does. Check the address "
            "and the port, which is usually 8088."
        )
    if (ack := answer.get("ackId")) is None:
        return
    pause, deadline = 0.25, time.monotonic() + ACK_SECONDS
    while _post(forwarder, ACKS, encode({"acks": [ack]})).get("acks") != {str(ack): True}:
        if time.monotonic() > deadline:
            raise Undelivered(
                f"{forwarder.host} accepted the events, but did not confirm within five minutes "
                "that it indexed them. Check its indexers, and that a load balancer keeps each "
                "channel on one collector."
            )
        if abandoned.wait(pause := min(2 * pause, 10)):
            raise Undelivered("The forwarder was changed or removed.")


def _post(forwarder: Forwarder, path: str, body: bytes) -> dict[str, Any]:
    token, trust = secret_of(forwarder), Trust(forwarder.authority)
    headers = {
        "Authorization": f"Splunk {token}",
        "Content-Type": "application/json",
        "X-Splunk-Request-Channel": str(uuid.uuid5(uuid.NAMESPACE_URL, forwarder.sealed)),
    }
    status, wait, data = post(
        forwarder.address + path,
        body,
        headers,
        timeout=TIMEOUT_SECONDS,
        tls=trust.context,
        fingerprint=trust.fingerprint,
    )
    answer = _json_object(data)
    if status == 200:
        return answer
    reason = without_secrets(str(answer.get("text", "")), token)[:100]
    said = explain_http_status(status, forwarder.host, reason)
    if status == 400 and answer.get("code") == INCORRECT_INDEX:
        said = f"{forwarder.host} refused the index. Enter one that the token may write to."
    if status == 429 or status >= 500:
        raise Undelivered(said, wait=wait)
    is_bad_event = status == 400 and answer.get("code") in BAD_EVENT_CODES
    raise Undelivered(
        said, wait=MISCONFIGURED_SECONDS, blames_records=status == 413 or is_bad_event
    )


def _json_object(data: bytes) -> dict[str, Any]:
    try:
        return {**json.loads(data)}
    except (ValueError, TypeError, RecursionError):
        return {}
