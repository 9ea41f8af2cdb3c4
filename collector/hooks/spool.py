"""The hooks' end of the spool: write one record, then wake or start the sender.

A record is a file named `NANOSECONDS-PID`, written in `spool/tmp` and renamed into `spool/new`.
It holds six fields with a NUL between them: the format's version, the project's folder, the
agent's process id, the payload's size, the guard's decision or a task's report as JSON, and the
payload. That is version 1, for Claude Code. Version 2 has the agent's name as a second field.
"""

import os
import sys

from collector import agents

UNNAMED_VERSION, NAMED_VERSION = b"1", b"2"
MAX_PAYLOAD_BYTES = 32 * 1024 * 1024
SENDER_LOCK_FD = 3


def read_payload() -> tuple[bytes, int]:
    """Standard input and its size. Past the limit only the size is kept."""
    payload = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    size = len(payload)
    if size <= MAX_PAYLOAD_BYTES:
        return payload, size
    while chunk := sys.stdin.buffer.read(1024 * 1024):
        size += len(chunk)
    return b"", size


def record(
    state: str,
    at: int,
    payload: bytes,
    size: int,
    context: bytes = b"",
    agent: str = agents.DEFAULT,
) -> None:
    """Spool an event. Raises OSError if it is lost."""
    name, profile = f"{at}-{os.getpid()}", agents.profile(agent)
    project = os.environb.get(profile.PROJECT_VARIABLE.encode(), b"")
    process = os.environb.get(profile.PROCESS_VARIABLE.encode(), b"")
    header = [UNNAMED_VERSION] if agent == agents.DEFAULT else [NAMED_VERSION, agent.encode()]
    data = b"\0".join((*header, project, process, b"%d" % size, context, payload))
    try:
        _write(state, name, data)
    except OSError:
        try:
            release_reserve(state)
            _write(state, name, data)
        except OSError:
            _write(state, name, b"")  # Needs no disk block, and tells the sender of the loss.
            raise
    finally:
        try:
            wake_sender(state)
        except OSError:
            pass  # The record waits for the next hook, or for `hookwatch sync`.


def release_reserve(state: str) -> None:
    """Free the space that was set aside for when the disk is full.

    The file is emptied, not deleted. A deleted file's name goes before its blocks do, so a second
    hook would find no reserve and still no room. Emptying it waits until the blocks are free.
    """
    try:
        reserve = os.open(f"{state}/spool/reserve", os.O_WRONLY | os.O_TRUNC)
    except FileNotFoundError:
        return
    try:
        os.fsync(reserve)  # A copy-on-write file system frees blocks only when it commits.
    finally:
        os.close(reserve)


def _write(state: str, name: str, data: bytes) -> None:
    draft = f"{state}/spool/tmp/{name}"
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
        os.rename(draft, f"{state}/spool/new/{name}")
    except OSError:
        os.unlink(draft)
        raise


def wake_sender(state: str) -> None:
    try:
        pipe = os.open(f"{state}/spool/bell", os.O_WRONLY | os.O_NONBLOCK)
    except OSError:  # Opening a pipe in this way fails when no one reads it.
        _start_sender(state)
        return
    try:
        os.write(pipe, b".")
    finally:
        os.close(pipe)


def _start_sender(state: str) -> None:
    """Take the sender's lock and hand it to a detached process, so that only one hook spawns."""
    import _signal  # type: ignore[import-not-found]
    import fcntl

    lock = os.open(f"{state}/sender.lock", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        os.ftruncate(lock, 0)
        if child := os.fork():
            os.waitpid(child, 0)
            return
        try:
            os.setsid()
            if not os.fork():
                _signal.signal(_signal.SIGTERM, _signal.SIG_DFL)
                _become_sender(state, lock)
        finally:
            os._exit(0)
    finally:
        os.close(lock)


def _become_sender(state: str, lock: int) -> None:
    os.dup2(lock, SENDER_LOCK_FD)
    os.set_inheritable(SENDER_LOCK_FD, True)
    nothing = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nothing, standard)
    os.closerange(SENDER_LOCK_FD + 1, 1024)
    os.chdir("/")
    # The hook's environment holds API keys and the project's variables, so none of it is passed.
    os.execve(sys.executable, [sys.executable, "-I", "-S", sys.argv[0], "send", state], {})
