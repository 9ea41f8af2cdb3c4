"""Bare ASGI endpoints for devices.

Django's middleware costs several times what the work does, and holds a thread and a database
connection for each waiting request. Devices have no cookies or sessions, so they need none of it.
"""

import asyncio
import io
import json
import logging
import zlib
from collections.abc import Awaitable, Callable
from typing import Any

from django.core.handlers.asgi import ASGIRequest
from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse
from redis import RedisError

from collector.protocol import MAX_BATCH_BYTES
from dashboard.core.database import BatchLoader
from dashboard.devices.enrolment import RETIRED
from dashboard.devices.models import Device
from dashboard.devices.tokens import find_devices

logger = logging.getLogger(__name__)

Json = dict[str, Any]
Handler = Callable[..., Awaitable[Json]]
Application = Callable[[Any, Any, Any], Awaitable[None]]

_devices = BatchLoader(find_devices, every=0.05)


class Refusal(Exception):
    """An answer other than 200. The device shows the message to its developer."""

    def __init__(self, status: int, message: str, retry_after: int = 0) -> None:
        self.facts = {"error": message, "status": status, "retry_after": retry_after}
        headers = {"Retry-After": retry_after} if retry_after else {}
        self.response = JsonResponse({"error": message}, status=status, headers=headers)


def endpoint(method: str) -> Callable[[Handler], Application]:
    def decorate(handler: Handler) -> Application:
        async def application(scope: Any, receive: Any, send: Any) -> None:
            body = io.BytesIO()  # Its size is capped as it arrives, in dashboard.server.web.
            message = {"more_body": True}
            while message.get("more_body"):
                message = await receive()
                body.write(message.get("body", b""))
            body.seek(0)
            answer = asyncio.create_task(_answer(handler, method, ASGIRequest(scope, body)))
            hang_up = asyncio.create_task(receive())
            try:
                await asyncio.wait([answer, hang_up], return_when=asyncio.FIRST_COMPLETED)
                if answer.done():
                    await _send(answer.result(), send)
            finally:
                answer.cancel()
                hang_up.cancel()

        return application

    return decorate


async def _answer(handler: Handler, method: str, request: ASGIRequest) -> JsonResponse:
    try:
        if request.method != method:
            raise Refusal(405, f"Use {method}.")
        return JsonResponse(await handler(request, **request.scope["url_route"]["kwargs"]))
    except Refusal as refusal:
        return refusal.response
    except (DatabaseError, RedisError) as error:
        logger.warning("%s could not be answered: %s", request.path, error)
        part = "queue" if isinstance(error, RedisError) else "database"
        return Refusal(503, f"The server's {part} is not available.", retry_after=2).response


async def _send(response: JsonResponse, send: Any) -> None:
    response["Content-Length"] = len(response.content)
    headers = [(name.encode(), value.encode()) for name, value in response.items()]
    await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
    await send({"type": "http.response.body", "body": response.content})


def bearer_token(request: HttpRequest) -> str:
    return request.headers.get("Authorization", "").removeprefix("Bearer ")


async def authenticate(request: ASGIRequest) -> Device:
    return await device_with(bearer_token(request))


async def device_with(token: str) -> Device:
    cure = "Ask an admin for an invitation and run `hookwatch enroll` again."
    device = await _devices.get(token)
    if device is None:
        raise Refusal(401, f"The server does not know this device's token. {cure}")
    if device.revoked_for == RETIRED:
        raise Refusal(410, f"This device has retired. {cure}")
    if device.revoked_at:
        why = f": {device.revoked_for.rstrip('.')}" if device.revoked_for else ""
        raise Refusal(403, f"An admin has revoked this device{why}. {cure}")
    if device.uninstalled_at:  # The machine keeps its token, but only to enrol as the same device.
        raise Refusal(410, f"Hookwatch was uninstalled from this device. {cure}")
    return device


def content(request: ASGIRequest) -> bytes:
    """The request's body, decompressed no further than the limit."""
    data = request.read()
    whole = True
    if request.headers.get("Content-Encoding") == "gzip":
        stream = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16)
        try:
            data = stream.decompress(data, MAX_BATCH_BYTES + 1)
        except zlib.error:
            data = b""
        whole = stream.eof
    if len(data) > MAX_BATCH_BYTES:
        raise Refusal(413, f"A request holds at most {MAX_BATCH_BYTES >> 20} MiB.")
    if not whole:
        raise Refusal(400, "The request's body is not whole gzip data.")
    return data


def json_body(request: ASGIRequest) -> Json:
    try:
        return {**json.loads(content(request))}
    except (ValueError, TypeError, RecursionError):
        raise Refusal(400, "The request's body is not a JSON object.") from None
