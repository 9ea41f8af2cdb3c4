"""What the tasks ask git."""

import hashlib
import os

from collector.effects.probe import Probe
from collector.effects.repository import top_of
from collector.workflow.job import Skipped
from collector.workflow.processes import Process

SECONDS = 1
STATUS = ("status", "--porcelain", "-z", "--no-renames")


def top(probe: Probe, folder: str) -> str:
    if found := top_of(probe, folder):
        return found
    raise Skipped(f"{os.path.basename(folder)} is not a git repository")


def start(folder: str, *arguments: str) -> Process:
    # A repository's own configuration could name a program for git to run.
    settings = ("-c", "core.fsmonitor=false", "-c", "core.quotePath=false")
    return Process(["git", *settings, *arguments], folder)


def output_of(process: Process, seconds: float = SECONDS) -> bytes:
    done = process.wait(seconds)
    if done.status:
        raise Skipped(f"git failed with status {done.status}")
    return done.output


def names(output: bytes) -> list[str]:
    return [os.fsdecode(name) for name in output.split(b"\0") if name]


def is_ignored(top: str, path: str) -> bool:
    """A file that is tracked is not ignored, whatever .gitignore says."""
    try:
        return start(top, "check-ignore", "--quiet", "--", path).wait(SECONDS).status == 0
    except Skipped:
        return False


def fingerprint(top: str, seconds: float) -> str:
    """Changes whenever a commit is made, or a file that git does not ignore is changed."""
    head = start(top, "rev-parse", "--quiet", "--verify", "HEAD")
    status = output_of(start(top, *STATUS, "--untracked-files=all"), seconds)
    digest = hashlib.sha256(head.wait(seconds).output)
    for line in names(status):
        try:
            stat = os.lstat(f"{top}/{line[3:]}")
            digest.update(ascii((line[3:], stat.st_mtime_ns, stat.st_size)).encode())
        except OSError:
            digest.update(ascii(line[3:]).encode())
    return digest.hexdigest()
