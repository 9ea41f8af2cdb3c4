"""Time a backlog's way from 200 devices into the feed, beside bare inserts of the same entries."""

import argparse
import asyncio
import json
import sys
import time

from benchmarks import fleet, history
from benchmarks.load import Sender
from collector.protocol import MAX_BATCH_EVENTS

LEAST_PER_SECOND = 4000
AT_ONCE = 10  # Devices. More would only wait, and send again.
# The entries alone, by the driver, a batch to a commit, into a table that has only its key.
_BARE = f"""
import json, time
from django.db import connection, transaction
from dashboard.trail import bulk, log, reading
size, taken = bulk.database_bytes(), 0
with connection.cursor() as cursor:
    cursor.execute("CREATE TABLE bare AS SELECT * FROM trail_entry WHERE seq < 0")
    cursor.execute("CREATE UNIQUE INDEX bare_key ON bare (seq)")
    for start in range(0, log.size(), {MAX_BATCH_EVENTS}):
        rows = reading.stored(reading.within(range(start, start + {MAX_BATCH_EVENTS})))
        started = time.perf_counter()
        with transaction.atomic():
            cursor.executemany("INSERT INTO bare VALUES (%s, %s, %s, %s, %s, %s, %s)", rows)
        taken += time.perf_counter() - started
print(json.dumps([log.size() / taken, size / log.size()]))
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    fleet.add_database_argument(parser)
    with fleet.new_server(postgresql=parser.parse_args().postgresql) as server:
        senders = [Sender(server.port, *each) for each in fleet.enrol(server).items()]
        for sender, lines in zip(senders, fleet.work(MAX_BATCH_EVENTS), strict=False):
            sender.prepare(iter([list(enumerate(lines, 1))]))
        events = history.PEOPLE * MAX_BATCH_EVENTS
        cookie, started = server.cookie(), time.monotonic()
        asyncio.run(drain(senders))
        while "<dt>Rows</dt><dd>Up to date" not in server.get("/status/", cookie):
            time.sleep(0.1)
        rate = events / (time.monotonic() - started)
        server.stop()
        bare, bytes_per_entry = json.loads(server.shell(_BARE))
    print(f"{events:,} events drained at {rate:,.0f} a second")
    print(f"Bare inserts: {bare:,.0f} a second, so the ratio is {rate / bare:.3f}")
    print(f"The database holds {bytes_per_entry:,.0f} bytes for each entry")
    return 0 if rate >= LEAST_PER_SECOND else 1


async def drain(senders: list[Sender]) -> None:
    """Return once every device has its receipt. The rows follow."""
    started, waiting = time.monotonic(), iter(senders)

    async def one_after_another() -> None:
        for sender in waiting:
            await sender.send_all(started, every=0)

    await asyncio.gather(*(one_after_another() for _ in range(AT_ONCE)))


if __name__ == "__main__":
    sys.exit(main())
