"""Splunk's HTTP Event Collector."""

import http.client
import json
import time
import urllib.request
import uuid
from typing import Any

from dashboard.exports.ocsf import Json, encode
from dashboard.forwarding.models import Forwarder
from dashboard.forwarding.transport import TIMEOUT_SECONDS, Undelivered, secret_of, tls_context

EVENTS, ACKS = "/services/collector/event", "/services/collector/ack"
ACK_SECONDS = 300  # Without one by then, the batch is taken for lost.
MISCONFIGURED_SECONDS = 60


def send(forwarder: Forwarder, records: list[Json]) -> None:
    """A 200 means only that they were read. If it gives an ackId, wait until they are indexed."""
    fields = {"source": "hookwatch", "sourcetype": "ocsf:hookwatch"}
    fields |= {"index": forwarder.index} if forwarder.index else {}
    events = (encode({"time": each["time"] / 1000, **fields, "event": each}) for each in records)
    answer = _post(forwarder, EVENTS, b"\n".join(events))
    if answer.get("code") != 0:
        raise Undelivered("It did not answer as an event collector does.")
    if (ack := answer.get("ackId")) is None:
        return
    pause, deadline = 0.25, time.monotonic() + ACK_SECONDS
    while _post(forwarder, ACKS, encode({"acks": [ack]})).get("acks") != {str(ack): True}:
        if time.monotonic() > deadline:
            raise Undelivered("Splunk took the events, but did not confirm that it indexed them.")
        time.sleep(pause := min(2 * pause, 10))


def _post(forwarder: Forwarder, path: str, body: bytes) -> dict[str, Any]:
    opener = urllib.request.OpenerDirector()  # It follows no redirect, which would carry the token.
    opener.add_handler(urllib.request.ProxyHandler())
    opener.add_handler(urllib.request.HTTPSHandler(context=tls_context(forwarder.authority)))
    headers = {
        "Authorization": f"Splunk {secret_of(forwarder)}",
        "Content-Type": "application/json",
        "X-Splunk-Request-Channel": str(uuid.uuid5(uuid.NAMESPACE_URL, forwarder.sealed)),
    }
    request = urllib.request.Request(forwarder.address + path, body, headers)
    try:
        with opener.open(request, timeout=TIMEOUT_SECONDS) as response:
            status, retry_after = response.status, response.headers.get("Retry-After", "")
            answer = _json_object(response.read(64 * 1024))
    except http.client.HTTPException:
        raise Undelivered("It did not answer in HTTP.") from None
    if status == 200:
        return answer
    said = f"It answered {status}: {answer.get('text', 'no reason')!s:.100}."
    if status == 429 or status >= 500:
        raise Undelivered(said, wait=min(int(retry_after), 3600) if retry_after.isdecimal() else 0)
    raise Undelivered(said, wait=MISCONFIGURED_SECONDS, is_too_large=status == 413)


def _json_object(data: bytes) -> dict[str, Any]:
    try:
        return {**json.loads(data)}
    except (ValueError, TypeError, RecursionError):
        return {}
