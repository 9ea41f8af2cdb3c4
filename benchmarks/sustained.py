"""200 devices each send a batch a second while 50 feeds are open. Time every batch to each feed."""

import argparse
import asyncio
import json
import statistics
import sys
import time
from bisect import bisect_right
from itertools import cycle, islice

from benchmarks import fleet
from benchmarks.load import Feed, Sender
from tests.support.server import Server

FEEDS, EVENTS_PER_BATCH = 50, 10
MOST_SECONDS, MOST_GROWTH = 1, 1.05
VIEWS = (
    "",
    "",
    "verdict=blocked",
    "not_verdict=allowed",
    "q=git",
    "tool=Bash",
    "project=cache-api",
)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=300)
    fleet.add_database_argument(parser)
    options = parser.parse_args()
    with fleet.new_server(postgresql=options.postgresql) as server:
        senders = [Sender(server.port, *each) for each in fleet.enrol(server).items()]
        for sender, lines in zip(
            senders, fleet.work(options.seconds * EVENTS_PER_BATCH), strict=False
        ):
            numbered, step = list(enumerate(lines, 1)), EVENTS_PER_BATCH
            sender.prepare(numbered[at : at + step] for at in range(0, len(lines), step))
        cookie = server.cookie()
        feeds = [Feed(server.port, cookie, query) for query in islice(cycle(VIEWS), FEEDS)]
        memory = asyncio.run(run(server, senders, feeds))
        waits = latencies(server, senders, feeds)

    cuts, fifth = statistics.quantiles(waits, n=100), len(memory) // 5
    early, late = max(memory[fifth : 2 * fifth]), max(memory[-fifth:])
    print(
        f"From ingest to socket: median {cuts[49]:.2f} s, p99 {cuts[98]:.2f}, most {max(waits):.2f}"
    )
    print(f"Batches sent again: {sum(sender.resent for sender in senders)}")
    print(f"Memory: {early:.0f} MB in the second fifth of the run, {late:.0f} MB in the last")
    return 0 if cuts[98] <= MOST_SECONDS and late <= MOST_GROWTH * early else 1


async def run(server: Server, senders: list[Sender], feeds: list[Feed]) -> list[float]:
    """Gives the server's memory for each second."""
    memory, pid = [], server.pid
    async with asyncio.TaskGroup() as tasks:
        watching = []
        for feed in feeds:
            watching.append(tasks.create_task(feed.watch()))
            await asyncio.sleep(0.2)
        start, used = time.monotonic() + 2, fleet.cpu_seconds(pid)
        sending = [
            tasks.create_task(sender.send_all(start + place / len(senders), every=1))
            for place, sender in enumerate(senders)
        ]
        while not all(task.done() for task in sending):
            memory.append(fleet.megabytes(pid))
            await asyncio.wait(sending, timeout=1)
        taken, used = time.monotonic() - start, fleet.cpu_seconds(pid) - used
        await asyncio.sleep(10)
        for task in watching:
            task.cancel()
    events = sum(sender.batches[-1][0] for sender in senders)
    print(f"{events:,} events in {taken:.1f} s: {events / taken:,.0f} a second")
    print(f"Hookwatch and Redis used {used / taken:.2f} cores")
    return memory


def latencies(server: Server, senders: list[Sender], feeds: list[Feed]) -> list[float]:
    """From when a batch was due, until a feed had an answer that takes in its last entry."""
    server.run("export", "--format", "jsonl", "--output", file := server.folder / "trail.jsonl")
    due, waits = {sender.id: sender.due_at for sender in senders}, list[float]()
    with file.open() as lines:
        for entry in map(json.loads, lines):
            number, rest = divmod(
                entry["event"].get("hookwatch", {}).get("counter", 1), EVENTS_PER_BATCH
            )
            if not rest:
                sent = due[entry["device"]][number - 1]
                waits += (
                    each.heard_at[bisect_right(each.sizes, entry["seq"])] - sent for each in feeds
                )
    if len(waits) != len(feeds) * sum(map(len, due.values())):
        sys.exit("The trail does not hold each batch once.")
    return waits


if __name__ == "__main__":
    sys.exit(main())
