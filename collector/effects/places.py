"""Where a path leads: the files that it names, and the zone that each is in."""

from __future__ import annotations

import os

from collector.effects.marks import (
    BELOW,
    ONE,
    SET,
    SOME,
    STAR,
    UNKNOWN,
    WILDCARDS,
    as_pattern,
    has,
    shown,
)
from collector.effects.probe import Probe
from collector.shell.braces import expand_braces
from collector.shell.patterns import matches
from collector.shell.syntax import Text

# On macOS, links lead to the last three.
TEMPORARY = (
    *("/tmp", "/var/tmp", "/dev/shm"),
    *("/private/tmp", "/private/var/tmp", "/private/var/folders"),
)
EVERYTHING = "/" + STAR + BELOW


def absolute(path: str, folder: str) -> str:
    return path if path.startswith(("/", UNKNOWN)) else f"{folder}/{path}"


def searched(folder: str, globs: str) -> list[str]:
    """What a search of `folder` reads when it is limited to names such as `*.{js,ts} !*.min.js`."""
    words = [word for glob in globs.split() for word in expand_braces([Text(glob, False)])]
    names = ["".join(part.value for part in word if isinstance(part, Text)) for word in words]
    names = [name for listed in names for name in listed.split(",") if name[:1] not in "!"]
    return [absolute(as_pattern(name), f"{folder}/{BELOW}") for name in names]


class Places:
    """The disk as one call sees it. Folders are resolved and listed once."""

    __slots__ = ("listed", "probe", "resolved", "work_trees")

    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.listed: dict[str, list[str]] = {}
        self.resolved: dict[str, str] = {}
        top = probe.repository(probe.project)
        self.work_trees = probe.work_trees(top) if top else []

    def locate(self, path: str, follow: bool) -> dict[str, list[str]]:
        """Every spelling of what an absolute `path` names, by zone.

        Without `follow`, a link at the end of the path is the link itself, as it is for `rm`.
        """
        if path.startswith(UNKNOWN) or "/../" in f"{path.partition(UNKNOWN)[2]}/":
            return {"unknown": [shown(path)]}
        is_glob = has(path, WILDCARDS) and not has(path, UNKNOWN + SOME + BELOW)
        found: dict[str, list[str]] = {}
        for written in (is_glob and self._expand(path)) or [path]:
            real = self._resolve(written, follow)
            spellings = [real, os.path.normpath(written)]
            if BELOW in real:  # A search for `.env*` also finds `.env`, at the very top.
                spellings.append(real.replace(f"/{BELOW}", "").replace(STAR, "").rstrip("/") or "/")
            found.setdefault(self._zone(real), []).extend(map(shown, spellings))
        if is_glob:  # All that a folder holds is as good as the folder.
            whole = self._resolve(path, follow)
            if self._zone(whole) == "project-root" or whole.rstrip(EVERYTHING) in TEMPORARY:
                found.setdefault(self._zone(whole), [shown(whole)])
        return {zone: list(dict.fromkeys(paths)) for zone, paths in found.items()}

    def work_tree(self, path: str) -> str:
        """The top of the work tree that holds `path`, even of one that the call itself adds."""
        real = self.probe.resolve(path)
        trees = [tree for tree in self.work_trees if holds(tree, real)]
        return max([self.probe.repository(real), *trees], key=len)

    def _expand(self, pattern: str) -> list[str]:
        """The paths that exist for an absolute pattern, as the shell would find them."""
        found = [""]
        for part in pattern.split("/")[1:]:
            found = [f"{folder}/{name}" for folder in found for name in self._names(folder, part)]
        return [path for path in found if self.probe.exists(path)]

    def _names(self, folder: str, pattern: str) -> list[str]:
        if not has(pattern, WILDCARDS):
            return [pattern]
        if folder not in self.listed:
            self.listed[folder] = self.probe.names(folder)
        start = pattern.split(STAR)[0].split(ONE)[0].split(SET)[0]
        names = [name for name in self.listed[folder] if name.startswith(start)]
        visible = names if start else [name for name in names if name[0] != "."]
        return [name for name in visible if matches(pattern, name, WILDCARDS)]

    def _resolve(self, path: str, follow: bool) -> str:
        folder, name = os.path.split(path)
        if name in ("", ".", "..") or (follow and self.probe.is_link(path)):
            return self.probe.resolve(path)
        if folder not in self.resolved:
            self.resolved[folder] = self.probe.resolve(folder)
        return os.path.join(self.resolved[folder], name)

    def _zone(self, path: str) -> str:
        home = self.probe.home
        if project := self._project(path):
            rest = path[len(project) :]
            if not rest.strip(EVERYTHING):
                return "project-root"
            return "project" if rest.strip(EVERYTHING + UNKNOWN) else "unknown"
        if holds(home, path):
            return "home"
        if holds(path, home) or holds(path, self.probe.project):
            return "outside"  # Even in a temporary folder, what holds these is not disposable.
        return "temp" if _is_temporary(path) else "outside"

    def _project(self, path: str) -> str:
        """The project, or the other work tree of its repository, that holds `path`."""
        home, project = self.probe.home, self.probe.project
        if holds(project, home):  # Started in the home folder, only a repository is a project.
            candidates = [self.probe.repository(path)]
        elif holds(project, path):
            return project
        elif holds(path.rstrip(EVERYTHING), project):
            return ""
        else:
            candidates = [tree for tree in self.work_trees if holds(tree, path)]
            if _is_temporary(path) and not holds(home, path):
                return ""  # Even a work tree is disposable there.
        return next((top for top in candidates if top and not holds(top, home)), "")


def _is_temporary(path: str) -> bool:
    whole = path.rstrip(EVERYTHING)
    return any(whole.startswith(f"{folder}/") for folder in TEMPORARY)


def holds(folder: str, path: str) -> bool:
    return f"{path}/".startswith(folder.rstrip("/") + "/")
