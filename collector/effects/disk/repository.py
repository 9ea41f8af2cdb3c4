"""What Git's own files say about a work tree. Starting `git` would cost more than the guard."""

from __future__ import annotations

import os

from collector.effects.disk.probe import Probe
from collector.effects.text.limits import LONGEST_PATH

TYPE_CHECKING = False
if TYPE_CHECKING:
    # Its names: its remotes with `origin` first, or its path if it has none, and then its folder.
    Repository = tuple[str, ...]

UNDETERMINED = ("…",)
LARGEST_CONFIG = 1 << 20
DEEPEST_INCLUDE = 2
BLANKS = ' \t"'


def top_of(probe: Probe, path: str) -> str:
    """The top of the work tree that holds `path`, or the empty string."""
    path = path[:LONGEST_PATH]
    while path.strip("/") and not probe.exists(f"{path}/.git"):
        path = path.rpartition("/")[0]
    return path.rstrip("/")


def branch_of(probe: Probe, top: str) -> str:
    """The branch that is checked out, or the empty string."""
    return _first_line(probe, f"{git_folder(probe, top)}/HEAD").partition("ref: refs/heads/")[2]


def names_of(probe: Probe, *folders: str) -> list[str]:
    """What the repositories that hold these folders are called."""
    tops = dict.fromkeys(top_of(probe, folder) or folder for folder in dict.fromkeys(folders))
    return list(dict.fromkeys(name for top in tops for name in names_at(probe, top)))


def names_at(probe: Probe, top: str, git: str = "") -> Repository:
    """`git` is its Git folder, if that is not the usual one."""
    common = common_folder(probe, git or git_folder(probe, top))
    settings = read_settings(probe, f"{common}/config", ("[remote", "[include"))
    remotes = [(key, url) for key, url in settings if key.endswith((".url", ".pushurl"))]
    urls = [url for _, url in sorted(remotes, key=lambda pair: pair[0] != "remote.origin.url")]
    main = common.removesuffix("/.git") if common.endswith("/.git") else top
    names = list(map(plain_name, urls))
    if not all("." in name.partition("/")[0].strip(".") for name in names):  # It has no usual host.
        from collector.effects.disk.remotes import unabbreviated

        names = unabbreviated(probe, common, main, urls)
    folders = map(os.path.basename, (top, main))
    return tuple(filter(None, dict.fromkeys([*(names or [main]), *folders])))


def read_settings(
    probe: Probe, path: str, sections: tuple[str, ...] = ("[",), depth: int = 0
) -> list[tuple[str, str]]:
    """The keys and values in a Git configuration file, from the sections that start so."""
    settings, section = [], ""
    for line in os.fsdecode(probe.read(path, LARGEST_CONFIG)).splitlines():
        if (line := line.strip())[:1] == "[":
            section = ""
            if line.lower().startswith(sections):
                header, _, line = line[1:].partition("]")
                kind, _, name = header.partition(" ")
                section = f"{kind.lower()}.{name.strip(BLANKS)}".rstrip(".")
        if section and "=" in line and line.lstrip()[0] not in "#;":
            key, _, value = line.partition("=")
            key = f"{section}.{key.strip().lower()}"
            value = value.partition(" #")[0].partition(" ;")[0].strip(BLANKS)
            if key == "include.path" and depth < DEEPEST_INCLUDE:
                value = probe.home + value[1:] if value.startswith("~/") else value
                included = os.path.join(os.path.dirname(path), value)
                settings += read_settings(probe, included, sections, depth + 1)
            elif value:
                settings.append((key, value))
    return settings


def plain_name(url: str) -> str:
    """`git@github.com:acme/shop.git` and its https form, without any login, as one name."""
    before, slashes, after = url.strip(BLANKS).partition("://")
    address = (after or before).partition("?")[0].partition("#")[0]
    host, slash, path = address.partition("/" if slashes else ":")
    # A login with a / or a ? in it cannot be told from the address, and must not be recorded.
    # Nor must the command line of a remote such as `ext::ssh host`.
    is_cut_login = "@" in after and "@" not in host and (":" in host or not slash)
    if is_cut_login or (host and "@" in path.replace("/@", "")) or before.startswith("ext::"):
        return UNDETERMINED[0]
    name = host.rpartition("@")[2].partition(":")[0] + ("/" + path.lstrip("/")) * bool(slash)
    return name.strip("/").removesuffix(".git").rstrip("/")


def is_submodule(probe: Probe, top: str) -> bool:
    inside = git_folder(probe, top).partition(".git/")[2]
    return "modules" in inside.split("/")


def other_work_trees(probe: Probe, top: str) -> list[str]:
    git = common_folder(probe, git_folder(probe, top))
    links = [git]
    for name in probe.names(f"{git}/worktrees"):
        entry = f"{git}/worktrees/{name}"
        links.append(os.path.join(entry, _first_line(probe, f"{entry}/gitdir")))
    links = [link for link in links if link.endswith("/.git") and probe.exists(link)]
    return [tree for link in links if (tree := probe.resolve(os.path.dirname(link))) != top]


def common_folder(probe: Probe, git: str) -> str:
    """The Git folder that all the work trees of a repository share."""
    git = probe.resolve(git)
    is_linked = os.path.basename(os.path.dirname(git)) == "worktrees"
    return os.path.dirname(os.path.dirname(git)) if is_linked else git


def git_folder(probe: Probe, top: str) -> str:
    link = _first_line(probe, f"{top}/.git")  # In a linked work tree, `.git` is a file.
    return os.path.join(top, link.removeprefix("gitdir: ")) if link else f"{top}/.git"


def _first_line(probe: Probe, path: str) -> str:
    return os.fsdecode(probe.read(path, 4096).partition(b"\n")[0]).strip()
