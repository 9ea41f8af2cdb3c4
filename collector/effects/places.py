"""Where a path leads: the files that it names, and the zone that each is in."""

from __future__ import annotations

import os

from collector.effects.marks import BELOW, SOME, STAR, UNKNOWN, WILDCARDS, as_pattern, has, shown
from collector.effects.probe import Probe
from collector.shell.braces import expand_braces
from collector.shell.syntax import Text

TEMPORARY = ("/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var/folders")


def absolute(path: str, folder: str) -> str:
    return path if path.startswith(("/", UNKNOWN)) else f"{folder}/{path}"


def searched(folder: str, globs: str) -> list[str]:
    """What a search of `folder` reads when it is limited to names such as `*.{js,ts} !*.min.js`."""
    words = [word for glob in globs.split() for word in expand_braces([Text(glob, False)])]
    names = ["".join(part.value for part in word if isinstance(part, Text)) for word in words]
    names = [name for listed in names for name in listed.split(",") if name[:1] not in "!"]
    return [absolute(as_pattern(name), f"{folder}/{BELOW}") for name in names]


def locate(path: str, probe: Probe, follow: bool) -> dict[str, list[str]]:
    """Every spelling of what an absolute `path` names, by zone.

    Without `follow`, a link at the end of the path is the link itself, as it is for `rm`.
    """
    if path.startswith(UNKNOWN) or "/../" in f"{path.partition(UNKNOWN)[2]}/":
        return {"unknown": [shown(path)]}
    is_glob = has(path, WILDCARDS) and not has(path, UNKNOWN + SOME + BELOW)
    found: dict[str, list[str]] = {}
    for written in (is_glob and probe.expand(path)) or [path]:
        real = _resolve(written, probe, follow)
        spellings = [real, os.path.normpath(written)]
        if BELOW in real:  # A search for `.env*` also finds `.env`.
            spellings.append(real.replace(STAR, "").rstrip("/"))
        found.setdefault(_zone(real, probe), []).extend(map(shown, spellings))
    if is_glob and _zone(whole := _resolve(path, probe, follow), probe) == "project-root":
        found.setdefault("project-root", [shown(whole)])
    return {zone: list(dict.fromkeys(paths)) for zone, paths in found.items()}


def _resolve(path: str, probe: Probe, follow: bool) -> str:
    folder, name = os.path.split(path)
    if follow or name in ("", ".", ".."):
        return probe.resolve(path)
    return os.path.join(probe.resolve(folder), name)


def _zone(path: str, probe: Probe) -> str:
    project = probe.project
    if _holds(project, probe.home):  # Started in the home folder, only a repository is a project.
        project = probe.repository(path)
        if _holds(project, probe.home):
            project = ""
    if project and _holds(project, path):
        rest = set(path[len(project) :])
        if rest <= {"/", STAR, BELOW}:
            return "project-root"
        return "unknown" if rest <= {"/", STAR, BELOW, UNKNOWN} else "project"
    if _holds(probe.home, path):
        return "home"
    if _holds(path, probe.home) or _holds(path, probe.project):
        return "outside"  # Even in a temporary folder, what holds these is not disposable.
    return "temp" if any(path.startswith(f"{folder}/") for folder in TEMPORARY) else "outside"


def _holds(folder: str, path: str) -> bool:
    return f"{path}/".startswith(folder.rstrip("/") + "/")
