"""What devices and the server agree on: the batch format, its limits, and counter ranges.

A batch is one line an event: its counter, a space, and its JSON. The server can therefore queue
a batch without parsing it, and one unreadable event cannot spoil the others.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable

MAX_BATCH_BYTES = 4 * 1024 * 1024
MAX_BATCH_EVENTS = 1000
MAX_INVENTORY = 500
MAX_REASON = 1000
MAX_POLL_SECONDS = 45  # Under the 60 s for which proxies commonly wait for an answer.

# Straight to Redis, a batch follows one line: the device's token, the epoch, and a random word.
# The answer is pushed to the list that the word names.
REDIS_INBOUND, REDIS_ANSWERS = "hookwatch:inbound", "hookwatch:answer:"

Batch = list[tuple[int, bytes]]
Ranges = list[list[int]]  # Sorted [first, last] pairs that neither overlap nor touch.


def is_older(version: str, than: str) -> bool:
    """An unknown version is not."""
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
