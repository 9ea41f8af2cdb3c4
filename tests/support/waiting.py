import time


def until(probe, seconds=60):
    """The first true value of `probe()`. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value
