"""Where a path leads: the files that it names, and the zone that each is in."""

from __future__ import annotations

import os

from collector.effects import Undecidable
from collector.effects.disk.paths import holds, homes_above, lineage
from collector.effects.disk.probe import Probe, without_volume
from collector.effects.disk.repository import other_work_trees, top_of
from collector.effects.text.limits import MOST_MATCHES, joined
from collector.effects.text.marks import BELOW, ONE, SET, SOME, STAR, UNKNOWN, WILDCARDS, has, shown
from collector.shell.patterns import matches

# On macOS, links lead to the last three.
TEMPORARY = (
    *("/tmp", "/var/tmp", "/var/folders", "/dev/shm"),
    *("/private/tmp", "/private/var/tmp", "/private/var/folders"),
)
INSIDE_TEMPORARY = tuple(f"{folder}/" for folder in TEMPORARY)
BEHIND_PRIVATE = ("/private/etc/", "/private/var/")
MAC_SETTINGS = ("/library/application support/", "/library/preferences/")  # Its `~/.config`.
EVERYTHING = "/" + STAR + BELOW


class Places:
    """One machine's disk as one call sees it, with what the call itself has put there so far."""

    __slots__ = (
        *("_work_trees", "glob_options", "links", "listed", "made"),
        *("probe", "resolved", "whole", "written"),
    )

    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.glob_options: set[str] = set()  # Those that the script has set, as zsh names them.
        self.listed: dict[str, list[str]] = {}
        self.resolved: dict[str, str] = {}
        self.links: dict[str, str] = {}
        self.made: set[str] = set()  # Folders and files that were not there before the call.
        self.written: dict[str, list[str]] = {}
        self.whole: set[str] = set()  # The written files that hold nothing from before.
        self._work_trees: list[str] | None = None

    @property
    def work_trees(self) -> list[str]:
        """The other work trees of the project's repository."""
        if self._work_trees is None:
            top = top_of(self.probe, self.probe.project)
            self._work_trees = other_work_trees(self.probe, top) if top else []
        return self._work_trees

    def work_tree(self, path: str) -> str:
        """The top of the work tree that holds `path`, even of one that the call itself adds."""
        real = self.probe.resolve(path)
        trees = [tree for tree in self.work_trees if holds(tree, real)]
        return max([top_of(self.probe, real), *trees], key=len)

    def remember(self, path: str, text: str, appends: bool = False) -> None:
        path = os.path.normpath(path)
        if appends:
            self.written.setdefault(path, []).append(text)
        else:
            self.written[path] = [text]
            self.whole.add(path)

    def contents(self, path: str) -> str:
        """What the call itself has written to the file."""
        pieces = self.written.get(os.path.normpath(path))
        return UNKNOWN if pieces is None else joined(pieces)

    def make(self, path: str) -> None:
        if not (has(path, WILDCARDS + UNKNOWN) or self.probe.may_exist(path)):
            self.made.add(self.probe.resolve(path))

    def is_new(self, real: str) -> bool:
        return bool(self.made) and not self.made.isdisjoint(lineage(real))

    def reach(self, path: str) -> tuple[Places, str]:
        """The disk that really holds `path`, and the path there."""
        return self, path

    def locate(self, path: str, kind: str) -> dict[str, list[str]]:
        """Every spelling of what an absolute `path` names for this kind of effect, by zone."""
        follow = kind != "delete"  # For `rm`, a link at the end of the path is the link itself.
        path = without_volume(path)
        path = self._through_new_links(path, follow) if self.links else path
        if path.startswith(UNKNOWN) or "/../" in f"{path.partition(UNKNOWN)[2]}/":
            return {"unknown": [shown(path)]}
        is_glob = kind != "list" and has(path, WILDCARDS) and not has(path, UNKNOWN + SOME + BELOW)
        found: dict[str, list[str]] = {}
        for written in (is_glob and self.expand(path)) or [path]:
            real = self._resolve(written, follow)
            spellings = [real, os.path.normpath(written), *self._other_names(real)]
            if BELOW in real:  # A search for `.env*` also finds `.env`, at the very top.
                spellings.append(real.replace(f"/{BELOW}", "").replace(STAR, "").rstrip("/") or "/")
            zone = "temp" if kind == "delete" and self.is_new(real) else self.zone(real)
            found.setdefault(zone, []).extend(map(shown, spellings))
        if f"/{BELOW}/." in path and kind != "list" and not has(path, UNKNOWN + SOME):
            # A search for `.*` is a search for the hidden files, so those at its top are named.
            for hidden in self.expand(path.replace(f"/{BELOW}", "")):
                real = self._resolve(hidden, follow)
                found.setdefault(self.zone(real), []).append(shown(real))
        whole = self._resolve(path, follow) if is_glob else ""
        if whole.endswith(f"/{STAR}") and not (kind == "delete" and self.is_new(whole)):
            # All that a folder holds is as good as the folder.
            found.setdefault(self.zone(whole), []).append(shown(whole))
        return {zone: list(dict.fromkeys(paths)) for zone, paths in found.items()}

    def expand(self, pattern: str) -> list[str]:
        """The paths that exist for an absolute pattern, as the shell would find them."""
        found = [""]
        for part in pattern.split("/")[1:]:
            found = [f"{folder}/{name}" for folder in found for name in self._names(folder, part)]
            if len(found) > MOST_MATCHES:
                raise Undecidable(f"it has a glob that matches more than {MOST_MATCHES:,} files")
        return [path for path in found if self.probe.exists(path)]

    def zone(self, real: str) -> str:
        if project := self._project(real):
            rest = real[len(project) :]
            if not rest.strip(EVERYTHING):
                return "project-root"
            return "project" if rest.strip(EVERYTHING + UNKNOWN) else "unknown"
        if any(holds(home, real) for home in self.probe.homes):
            return "home"
        if any(holds(real, kept) for kept in (self.probe.project, *self.probe.homes)):
            return "outside"  # Even in a temporary folder, what holds these is not disposable.
        return "temp" if _is_temporary(real) else "outside"

    def _project(self, path: str) -> str:
        """The project, or the other work tree of its repository, that holds `path`."""
        homes, project = self.probe.homes, self.probe.project
        if any(holds(project, home) for home in homes):
            candidates = [top_of(self.probe, path)]  # Here, only a repository is a project.
        elif holds(project, path):
            return project
        elif holds(path.rstrip(EVERYTHING), project):
            return ""
        elif _is_temporary(path) and not any(holds(home, path) for home in homes):
            return ""  # Even a work tree is disposable there.
        else:
            candidates = [tree for tree in self.work_trees if holds(tree, path)]
        tops = (top for top in candidates if top and not any(holds(top, home) for home in homes))
        return next(tops, "")

    def _names(self, folder: str, pattern: str) -> list[str]:
        if not has(pattern, WILDCARDS):
            return [pattern]
        if folder not in self.listed:
            self.listed[folder] = self.probe.names(folder)
        names = self.listed[folder]
        start = pattern.split(STAR)[0].split(ONE)[0].split(SET)[0]
        if not (start or "globdots" in self.glob_options):
            names = [name for name in names if name[0] != "."]
        if "nocaseglob" in self.glob_options:
            return [name for name in names if matches(pattern.lower(), name.lower(), WILDCARDS)]
        names = [name for name in names if name.startswith(start)]
        return [name for name in names if matches(pattern, name, WILDCARDS)]

    def _resolve(self, path: str, follow: bool) -> str:
        folder, _, name = path.rpartition("/")
        if name in ("", ".", "..") or (follow and self.probe.is_link(path)):
            return self.real(path)
        return self.probe.respelled(f"{self.real(folder or '/').rstrip('/')}/{name}")

    def real(self, path: str) -> str:
        if path not in self.resolved:
            self.resolved[path] = self.probe.resolve(path)
        return self.resolved[path]

    def _through_new_links(self, path: str, follow: bool) -> str:
        for start in lineage(path)[: None if follow else -1]:
            if target := self.links.get(os.path.normpath(start)):
                return target + path[len(start) :]
        return path

    def _other_names(self, real: str) -> list[str]:
        """What rules call the path, where macOS or the developer keeps it somewhere else."""
        lower = real.lower() + "/"
        if lower.startswith(BEHIND_PRIVATE):
            return [real[len("/private") :], *self._in_config(real)]
        for folder in MAC_SETTINGS if "/library/" in lower else ():
            home, found, _ = lower.partition(folder)
            if found and home in map(str.lower, self.probe.homes + homes_above([real])):
                return [f"{real[: len(home)]}/.config/{real[len(home + folder) :]}".rstrip("/")]
        return self._in_config(real)

    def _in_config(self, real: str) -> list[str]:
        """Rules know Claude Code's folder as `~/.claude`, wherever a link or a variable puts it."""
        for name in ("", "/settings.json"):
            if holds(moved := self.real(self.probe.config + name), real):
                return [f"{self.probe.home}/.claude{name}{real[len(moved) :]}"]
        return []


class Container(Places):
    """A container that is thrown away afterwards. Only what is mounted in it can be lost."""

    __slots__ = ("host", "mounts")

    def __init__(self, probe: Probe, host: Places, mounts: dict[str, str]) -> None:
        super().__init__(probe)
        self.host = host
        self.mounts = mounts

    def reach(self, path: str) -> tuple[Places, str]:
        for start in reversed(lineage(real := self.probe.resolve(path))):
            if start in self.mounts:
                return self.host.reach(self.mounts[start] + real[len(start) :])
        return self, path

    def zone(self, real: str) -> str:
        holds_a_mount = any(holds(real.rstrip(EVERYTHING), mount) for mount in self.mounts)
        return "unknown" if holds_a_mount else "temp"


def _is_temporary(path: str) -> bool:
    return path.rstrip(EVERYTHING).startswith(INSIDE_TEMPORARY)
