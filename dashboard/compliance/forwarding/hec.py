"""Splunk's HTTP Event Collector."""

import time
import uuid
from threading import Event

from collector.model import Json
from dashboard.compliance.exports.ocsf import encode
from dashboard.compliance.forwarding.models import Forwarder
from dashboard.compliance.forwarding.trust import Trust
from dashboard.core.outbound.errors import (
    DeliveryError,
    Fault,
    explain_http_status,
    without_secrets,
)
from dashboard.core.outbound.http import post
from dashboard.core.untrusted import json_object

EVENTS, ACKS = "/services/collector/event", "/services/collector/ack"
ACK_SECONDS = 300  # A batch that is not acknowledged by then is sent again.
MISCONFIGURED_SECONDS = 60
# Splunk's codes for a fault in an event, and not in the token or the index.
BAD_EVENT_CODES = (6, 12, 13, 15)
INCORRECT_INDEX = 7


def send(forwarder: Forwarder, records: list[Json], abandoned: Event) -> None:
    """A 200 means only that Splunk read the records. With an ackId, wait until it indexes them."""
    fields = {"source": "hookwatch", "sourcetype": "ocsf:hookwatch"}
    fields |= {"index": forwarder.index} if forwarder.index else {}
    events = (encode({"time": each["time"] / 1000, **fields, "event": each}) for each in records)
    answer = _post(forwarder, EVENTS, b"\n".join(events))
    if answer.get("code") != 0:
        raise DeliveryError(
            f"{forwarder.host} did not answer as an HTTP Event Collector does. Check the address "
            "and the port, which is usually 8088."
        )
    if (ack := answer.get("ackId")) is None:
        return
    pause, deadline = 0.25, time.monotonic() + ACK_SECONDS
    while _post(forwarder, ACKS, encode({"acks": [ack]})).get("acks") != {str(ack): True}:
        if time.monotonic() > deadline:
            raise DeliveryError(
                f"{forwarder.host} accepted the events, but did not confirm within five minutes "
                "that it indexed them. Check its indexers, and that a load balancer keeps each "
                "channel on one collector."
            )
        if abandoned.wait(pause := min(2 * pause, 10)):
            raise DeliveryError("The forwarder was changed or removed.")


def _post(forwarder: Forwarder, path: str, body: bytes) -> Json:
    token, trust = forwarder.secret, Trust(forwarder.authority)
    headers = {
        "Authorization": f"Splunk {token}",
        "Content-Type": "application/json",
        "X-Splunk-Request-Channel": str(uuid.uuid5(uuid.NAMESPACE_URL, forwarder.sealed)),
    }
    status, retry_after, data = post(
        forwarder.address + path,
        body,
        headers,
        timeout=forwarder.TIMEOUT,
        tls=trust.context,
        fingerprint=trust.fingerprint,
    )
    answer = json_object(data)
    if status == 200:
        return answer
    reason = without_secrets(str(answer.get("text", "")), token)[:100]
    text = explain_http_status(status, forwarder.host, reason)
    if status == 400 and answer.get("code") == INCORRECT_INDEX:
        text = f"{forwarder.host} refused the index. Enter one that the token may write to."
    if status == 429 or status >= 500:
        raise DeliveryError(text, retry_after=retry_after)
    is_bad_event = status == 400 and answer.get("code") in BAD_EVENT_CODES
    fault = Fault.CONTENT if status == 413 or is_bad_event else Fault.RECEIVER
    raise DeliveryError(text, fault, retry_after=MISCONFIGURED_SECONDS)
