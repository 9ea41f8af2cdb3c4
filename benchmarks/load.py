"""Devices and open feeds that cost little, because they share two cores with their server."""

import asyncio
import gzip
import json
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NoReturn

from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Origin

from collector.protocol import Batch, covers, encode_batch

# As static/js/live.js and dashboard/console/feed/pages.py have them.
PACE_SECONDS, FLOOD_PACE_SECONDS, FLOOD_ENTRIES = 1, 10, 1000
PAGE_SIZE, MOST_BLOCKS = 50, 300

_ROW = re.compile(r'data-action="(\d+)" class="is-(\w*)')
_SIZE = re.compile(r'data-size="(\d+)"')


async def fetch(port: int, line: str, headers: dict[str, str], body: bytes = b"") -> bytes:
    """One request on a new connection, as a sender makes it. Anything but 200 is an error."""
    headers = {"Host": "localhost", "Connection": "close", **headers}
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(f"{line} HTTP/1.1\r\n{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
    head_back, _, content = (await reader.read()).partition(b"\r\n\r\n")
    writer.close()
    if not head_back.startswith(b"HTTP/1.1 200"):
        raise ConnectionError(f"{line} was answered with {head_back[:30]!r} {content[:200]!r}")
    return content


@dataclass
class Sender:
    port: int
    id: str
    token: str
    batches: list[tuple[int, bytes]] = field(default_factory=list)  # Last counter, and body.
    due_at: list[float] = field(default_factory=list)
    resent: int = 0

    def prepare(self, batches: Iterator[Batch]) -> None:
        self.batches = [(each[-1][0], gzip.compress(encode_batch(each), 3)) for each in batches]

    async def send_all(self, start: float, every: float) -> None:
        """A batch's time counts from when it was due, even if the one before held it up."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Encoding": "gzip"}
        for number, (last, body) in enumerate(self.batches):
            self.due_at.append(start + number * every)
            await asyncio.sleep(self.due_at[-1] - time.monotonic())
            while True:
                answer = await fetch(self.port, f"POST /api/v1/events/{self.id}", headers, body)
                if covers(json.loads(answer)["committed"], last):
                    break
                self.resent += 1


@dataclass
class Feed:
    """What an open page asks of the server: its rows, its versions, and its counts."""

    port: int
    cookie: str
    query: str
    sizes: list[int] = field(default_factory=list)  # Of the trail, in each answer.
    heard_at: list[float] = field(default_factory=list)

    async def watch(self) -> None:
        page = await fetch(self.port, f"GET /?{self.query}", {"Cookie": self.cookie})
        async with self._socket("/live/") as rows, self._socket("/live/versions/") as versions:
            await asyncio.gather(self._follow(rows, page.decode()), self._count(versions))

    def _socket(self, path: str) -> connect:
        return connect(
            f"ws://127.0.0.1:{self.port}{path}",
            origin=Origin(f"http://127.0.0.1:{self.port}"),
            additional_headers={"Cookie": self.cookie},
            max_size=None,
            proxy=None,
        )

    async def _follow(self, socket: ClientConnection, html: str) -> NoReturn:
        shown, blocks = list[int](), set[int]()
        while True:
            self.heard_at.append(time.monotonic())
            self.sizes += map(int, _SIZE.findall(html))
            rows = _ROW.findall(html)
            shown = sorted({*shown, *(int(id) for id, _ in rows)})[-PAGE_SIZE:]
            blocks |= {int(id) for id, verdict in rows if verdict == "blocked"}
            kept = sorted(blocks.difference(shown))[-MOST_BLOCKS:]
            blocks.intersection_update((*kept, *shown))
            question = {"query": self.query, "since": self.sizes[-1], "shown": shown, "kept": kept}
            await socket.send(json.dumps(question))
            html = str(await socket.recv())

    async def _count(self, socket: ClientConnection) -> NoReturn:
        versions = {"actions": 0}
        while True:
            await socket.send(json.dumps(versions))
            before, versions = versions, json.loads(await socket.recv())
            if grown := (versions["actions"] or 0) - (before["actions"] or 0):
                started = time.monotonic()
                await fetch(self.port, f"GET /feed/activity/?{self.query}", {"Cookie": self.cookie})
                pace = FLOOD_PACE_SECONDS if grown >= FLOOD_ENTRIES else PACE_SECONDS
                await asyncio.sleep(pace + 10 * (time.monotonic() - started))
