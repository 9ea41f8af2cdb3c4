"""Run the sender in the foreground, for a timer or a command, unless one is running."""

import fcntl
import os

from collector.device.sending import sender
from collector.hooks.spool import SENDER_LOCK_FD


def main(root: str) -> int:
    lock = os.open(f"{root}/sender.lock", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return 0
    os.ftruncate(lock, 0)
    if lock != SENDER_LOCK_FD:
        os.dup2(lock, SENDER_LOCK_FD)
        os.close(lock)
    return sender.main(root)
