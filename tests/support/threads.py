import threading
from contextlib import contextmanager


@contextmanager
def in_thread(server):
    """Run a `socketserver` server until the block ends."""
    with server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield server
        finally:
            server.shutdown()
