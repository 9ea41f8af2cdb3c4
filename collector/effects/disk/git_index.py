"""What Git's index says about the files that it tracks."""

import os

from collector.effects.disk.probe import Probe
from collector.effects.disk.repository import git_folder, top_of

# In versions 2 and 3 of the index, how far before an entry's name its fields start.
MTIME, SIZE, FLAGS = 54, 26, 2
READABLE_INDEXES = (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3")


def tracked(probe: Probe, path: str) -> list[bool] | None:
    """For each tracked file at or below `path`, whether it has changed since it was staged.

    None if the index cannot be read. `path` is resolved, and is not the top itself.
    """
    top = top_of(probe, os.path.dirname(path))
    index = probe.read(f"{git_folder(probe, top)}/index")
    if index and not index.startswith(READABLE_INDEXES):
        return None
    wanted = os.fsencode(path[len(top) + 1 :]) + (b"/" if probe.is_folder(path) else b"\0")
    changed, at = [], MTIME
    while (at := index.find(wanted, at + 1)) > 0:
        name = index[at : index.find(b"\0", at)]
        if _number(index, at - FLAGS, 2) & 0xFFF == len(name):  # Not the middle of another name.
            staged = _number(index, at - MTIME, 4), _number(index, at - SIZE, 4)
            changed.append(probe.mtime_and_size(f"{top}/{os.fsdecode(name)}") not in (staged, None))
    return changed


def _number(data: bytes, at: int, length: int) -> int:
    return int.from_bytes(data[at : at + length])
