"""The device's side of the server's API."""

import gzip
import http.client
import json
import ssl
import time
import urllib.error
import urllib.request
from contextlib import suppress
from typing import Any, NamedTuple, Self
from urllib.parse import urlencode

import truststore

from collector import __version__
from collector.device import DeviceError
from collector.device.state import Enrolment
from collector.protocol import Batch, Ranges, encode_batch

Json = dict[str, Any]

TIMEOUT_SECONDS = 20
MAX_ANSWER_BYTES = 16 * 1024 * 1024


class ServerError(DeviceError):
    def __init__(self, message: str, status: int = 0, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after

    @property
    def is_permanent(self) -> bool:
        """Trying again will not help until someone enrols the device again."""
        return self.status in (401, 403, 410)


class Offer(NamedTuple):
    envelope: Json
    team: str


def offer_in(answer: Json) -> Offer | None:
    if answer["policy"] is None:
        return None
    return Offer(answer["policy"], str(answer.get("team", "")))


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would carry the token to an address that no one chose."""

    def redirect_request(self, *args: Any, **kwargs: Any) -> None:
        return None


def _tls_context(ca_file: str) -> ssl.SSLContext:
    """Trust what curl would: the system's store, and any certificate in `ca_file`.

    From Python 3.13, the default context refuses many private authorities for lacking an
    extension that no browser asks for.
    """
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    if ca_file:
        with suppress(OSError):  # If it is gone, the system's authorities may still do.
            context.load_verify_locations(ca_file)
    return context


class Server:
    def __init__(self, url: str, token: str = "", ca_file: str = "", proxy: str = "") -> None:
        self.url = url
        self.token = token
        # The sender has no environment, so the command line too goes only by what was recorded.
        handlers: list[urllib.request.BaseHandler] = [
            _NoRedirects(),
            urllib.request.ProxyHandler({"https": proxy} if proxy else {}),
        ]
        if url.startswith("https:"):
            handlers.append(urllib.request.HTTPSHandler(context=_tls_context(ca_file)))
        self._opener = urllib.request.build_opener(*handlers)

    @classmethod
    def of(cls, enrolment: Enrolment) -> Self:
        return cls(enrolment.server, enrolment.token, enrolment.ca_file, enrolment.proxy)

    def enroll(self, invitation: str, facts: Json) -> Json:
        body = json.dumps({"invitation": invitation, **facts}).encode()
        return self._call("enroll", body, expect={"token": str, "person": str, "policy_key": str})

    def send(self, epoch: str, batch: Batch) -> Ranges:
        """Offer events, and learn which counters of their epoch the server has committed."""
        # With the present time, the server can tell a wrong clock from a late upload.
        path = f"events/{epoch}?time={time.time_ns() // 1_000_000}"
        answer = self._call(path, encode_batch(batch), expect={"committed": list})
        committed: Ranges = answer["committed"]
        return committed

    def policy(self, have: int, team: str = "", wait: int = 0) -> Offer | None:
        """The signed policy, if within `wait` seconds it is newer, or the team has changed."""
        return offer_in(self.news(have, team, wait))

    def news(self, have: int, team: str, wait: int, **also: int) -> Json:
        """As `policy`. Given the serial number of the device's `grants`, it waits for those too."""
        query = urlencode({"have": have, "team": team, "wait": wait, **also})
        return self._call(f"policy?{query}", expect={"policy": dict | None}, wait=wait)

    def preview(self, invitation: str) -> Json:
        body = json.dumps({"invitation": invitation}).encode()
        return self._call("invitation", body, expect={"policy": dict, "policy_key": str})

    def wheel(self, invitation: str = "") -> Json:
        """The server's signed statement of its version, with its wheel if that is newer."""
        body = json.dumps({"invitation": invitation, "version": __version__}).encode()
        return self._call("wheel", body, expect={"statement": dict})

    def rotate(self) -> str:
        return str(self._call("token", b"{}", expect={"token": str})["token"])

    def request(self, reference: str, reason: str) -> None:
        body = json.dumps({"reference": reference, "reason": reason}).encode()
        self._call("requests", body, expect={})

    def report(self, facts: Json) -> Json:
        return self._call("report", json.dumps(facts).encode(), expect={})

    def _call(self, path: str, body: bytes | None = None, *, expect: Json, wait: int = 0) -> Json:
        request = urllib.request.Request(f"{self.url}/api/v1/{path}")
        request.add_header("User-Agent", f"hookwatch/{__version__}")
        if self.token:
            request.add_header("Authorization", f"Bearer {self.token}")
        if body is not None:
            request.data = gzip.compress(body, compresslevel=3)
            request.add_header("Content-Encoding", "gzip")
            request.add_header("Content-Type", "application/octet-stream")
        try:
            try:
                with self._opener.open(request, timeout=TIMEOUT_SECONDS + wait) as response:
                    answer = _json_object(response)
            except urllib.error.HTTPError as refusal:
                with refusal:
                    raise self._refused(refusal) from None
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise self._unreachable(getattr(error, "reason", error)) from None
        if not all(isinstance(answer.get(name, ...), kind) for name, kind in expect.items()):
            raise ServerError(f"{self.url} did not answer as a Hookwatch server does.")
        return answer

    def _unreachable(self, cause: object) -> ServerError:
        if not isinstance(cause, ssl.SSLCertVerificationError):
            return ServerError(f"Could not reach {self.url}: {cause}.")
        return ServerError(
            f"The certificate of {self.url} is not trusted: {cause.verify_message.rstrip('.')}. "
            "If a private authority issued it, add that to the system's trust store, "
            "or enrol with --ca-file FILE."
        )

    def _refused(self, refusal: urllib.error.HTTPError) -> ServerError:
        message = _json_object(refusal).get("error")
        if refusal.code == 404 and not message:
            message = f"{self.url} answered 404: it is not Hookwatch, or is too old for this."
        retry_after = refusal.headers.get("Retry-After", "")
        return ServerError(
            str(message or f"{self.url} answered {refusal.code} {refusal.reason}."),
            refusal.code,
            int(retry_after) if retry_after.isdecimal() else 0,
        )


def _json_object(response: Any) -> Json:
    try:
        answer = json.loads(response.read(MAX_ANSWER_BYTES))
    except ValueError:
        return {}
    return answer if isinstance(answer, dict) else {}
