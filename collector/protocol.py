"""How events travel from a device to the server: the batch format, its limits, and receipts.

A batch has one line for each event: its counter, a space, and its JSON. The server can therefore
queue a batch without parsing it, and one unreadable event cannot spoil the others. The API's other
requests and answers are in `collector.messages`.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable

MAX_BATCH_BYTES = 4 * 1024 * 1024
MAX_BATCH_EVENTS = 1000
MAX_INVENTORY = 500
MAX_REASON = 1000
MAX_POLL_SECONDS = 45  # Under the 60 s for which proxies commonly wait for an answer.

# A batch that is pushed straight to Redis starts with a line that has the device's token, the epoch
# and a random id. The server pushes its answer to the list named REDIS_ANSWERS plus that id.
REDIS_INBOUND, REDIS_ANSWERS = "hookwatch:inbound", "hookwatch:answer:"

Batch = list[tuple[int, bytes]]
Ranges = list[list[int]]  # Sorted [first, last] pairs that neither overlap nor touch.


def is_older(version: str, than: str) -> bool:
    """Compare two version numbers. A `version` that has no digits does not count as older."""
    own, other = ([*map(int, re.findall(r"[0-9]{1,9}", each)[:3])] for each in (version, than))
    return bool(own) and own < other


def encode_batch(batch: Batch) -> bytes:
    return b"".join(b"%d %s\n" % line for line in batch)


def decode_batch(data: bytes) -> Batch:
    batch = []
    for number, line in enumerate(data.splitlines(), start=1):
        counter, _, event = line.partition(b" ")
        if not counter.isdigit() or len(counter) > 15:
            raise ValueError(f"Line {number} of the batch does not start with a counter.")
        batch.append((int(counter), event))
    return batch


def covers(ranges: Ranges, counter: int) -> bool:
    index = bisect_right(ranges, counter, key=lambda pair: pair[0])
    return index > 0 and counter <= ranges[index - 1][1]


def extend(ranges: Ranges, counters: Iterable[int]) -> Ranges:
    merged: Ranges = []
    for first, last in sorted([*ranges, *([counter, counter] for counter in counters)]):
        if merged and first <= merged[-1][1] + 1:
            merged[-1][1] = max(merged[-1][1], last)
        else:
            merged.append([first, last])
    return merged
