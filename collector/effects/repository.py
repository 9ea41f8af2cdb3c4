"""What Git's own files say about a work tree. Starting `git` would cost more than the guard."""

from __future__ import annotations

import os

from collector.effects.limits import LONGEST_PATH
from collector.effects.probe import Probe

# In versions 2 and 3 of the index, how far before an entry's name its fields start.
MTIME, SIZE, FLAGS = 54, 26, 2
READABLE_INDEXES = (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3")


def top_of(probe: Probe, path: str) -> str:
    """The top of the work tree that holds `path`, or the empty string."""
    path = path[:LONGEST_PATH]
    while path.strip("/") and not probe.exists(f"{path}/.git"):
        path = path.rpartition("/")[0]
    return path.rstrip("/")


def branch_of(probe: Probe, top: str) -> str:
    """The branch that is checked out, or the empty string."""
    return _first_line(probe, f"{_git_folder(probe, top)}/HEAD").partition("ref: refs/heads/")[2]


def names_of(probe: Probe, *folders: str) -> list[str]:
    """What the repositories that hold these folders are called: their remotes, and their tops."""
    names: list[str] = []
    for top in dict.fromkeys(top_of(probe, folder) or folder for folder in dict.fromkeys(folders)):
        config = os.fsdecode(probe.read(f"{_common_folder(probe, top)}/config", 1 << 16))
        pairs = (line.partition("=") for line in config.splitlines())
        names += (plain_name(url) for key, _, url in pairs if key.strip() == "url")
        names.append(os.path.basename(top))
    return list(filter(None, dict.fromkeys(names)))


def plain_name(url: str) -> str:
    """`git@github.com:acme/shop.git` and its https form, without any login, as one name."""
    before, slashes, after = url.strip(' \t"').partition("://")
    host, slash, path = (after or before).partition("?")[0].partition("/" if slashes else ":")
    name = host.rpartition("@")[2].partition(":")[0] + ("/" + path.lstrip("/")) * bool(slash)
    return name.strip("/").removesuffix(".git")


def other_work_trees(probe: Probe, top: str) -> list[str]:
    git = _common_folder(probe, top)
    links = [git]
    for name in probe.names(f"{git}/worktrees"):
        entry = f"{git}/worktrees/{name}"
        links.append(os.path.join(entry, _first_line(probe, f"{entry}/gitdir")))
    links = [link for link in links if link.endswith("/.git") and probe.exists(link)]
    return [tree for link in links if (tree := probe.resolve(os.path.dirname(link))) != top]


def tracked(probe: Probe, path: str) -> list[bool] | None:
    """For each tracked file at or below `path`, whether it has changed since it was staged.

    None if the index cannot be read. `path` is resolved, and is not the top itself.
    """
    top = top_of(probe, os.path.dirname(path))
    index = probe.read(f"{_git_folder(probe, top)}/index")
    if index and not index.startswith(READABLE_INDEXES):
        return None
    wanted = os.fsencode(path[len(top) + 1 :]) + (b"/" if probe.is_folder(path) else b"\0")
    changed, at = [], MTIME
    while (at := index.find(wanted, at + 1)) > 0:
        name = index[at : index.find(b"\0", at)]
        if _number(index, at - FLAGS, 2) & 0xFFF == len(name):  # Not the middle of another name.
            staged = _number(index, at - MTIME, 4), _number(index, at - SIZE, 4)
            changed.append(probe.stamp(f"{top}/{os.fsdecode(name)}") not in (staged, None))
    return changed


def _number(data: bytes, at: int, length: int) -> int:
    return int.from_bytes(data[at : at + length])


def _common_folder(probe: Probe, top: str) -> str:
    """The Git folder that all the work trees of a repository share."""
    git = probe.resolve(_git_folder(probe, top))
    is_linked = os.path.basename(os.path.dirname(git)) == "worktrees"
    return os.path.dirname(os.path.dirname(git)) if is_linked else git


def _git_folder(probe: Probe, top: str) -> str:
    link = _first_line(probe, f"{top}/.git")  # In a linked work tree, `.git` is a file.
    return os.path.join(top, link.removeprefix("gitdir: ")) if link else f"{top}/.git"


def _first_line(probe: Probe, path: str) -> str:
    return os.fsdecode(probe.read(path, 4096).partition(b"\n")[0]).strip()
