import time


def until(probe, seconds=60):
    """The first true value of `probe()`. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while True:
        started = time.monotonic()
        if value := probe():
            return value
        now = time.monotonic()
        assert now < deadline, "gave up waiting"
        # A probe that starts a process must leave the processor to what it is waiting for.
        time.sleep(min(max(now - started, 0.05), 1))
