"""Send batches straight to the server's Redis. They are checked and confirmed as over HTTP."""

import json
import secrets

from collector.device import DeviceError
from collector.device.api import TIMEOUT_SECONDS, Server, ServerError
from collector.protocol import REDIS_ANSWERS, REDIS_INBOUND, Batch, Ranges, encode_batch


class Direct:
    def __init__(self, url: str, server: Server) -> None:
        try:
            import redis
        except ImportError:
            raise DeviceError("--redis needs a library: pip install 'hookwatch[redis]'.") from None
        self.server, self._error = server, redis.RedisError
        try:
            self._redis = redis.Redis.from_url(url, socket_timeout=TIMEOUT_SECONDS + 5, protocol=2)
        except ValueError:
            raise DeviceError("--redis takes a redis://, rediss:// or unix:// address.") from None

    def send(self, epoch: str, batch: Batch) -> Ranges:
        request_id = secrets.token_hex(16)
        message = f"{self.server.token} {epoch} {request_id}\n".encode() + encode_batch(batch)
        try:
            self._redis.rpush(REDIS_INBOUND, message)
            popped = self._redis.blpop([REDIS_ANSWERS + request_id], TIMEOUT_SECONDS)
        except self._error as error:
            raise ServerError(f"Could not use Redis: {error}") from None
        if not isinstance(popped, tuple | list):
            raise ServerError("No worker of the server's answered on that Redis.")
        answer = json.loads(popped[1])
        if "error" in answer:
            raise ServerError(answer["error"], answer["status"], answer["retry_after"])
        committed: Ranges = answer["committed"]
        return committed
