"""The effects of one call, as flat JSON. `docs/guard.md` lists their fields."""

from __future__ import annotations

from collector.effects import Undecidable
from collector.effects.marks import BELOW, shown
from collector.effects.places import Places
from collector.effects.probe import Probe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

LONGEST_SOURCE = 400
MAX_SIZE = 32 << 20
MOST_APART = 20  # More paths than this share their effects, as the matches of a glob do.
STREAMS = frozenset(("/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty"))


class Findings:
    __slots__ = ("effects", "places", "probe", "size")

    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.places = Places(probe)
        self.effects: dict[str, Json] = {}
        self.size = 0

    def add(self, kind: str, source: str, **facts: object) -> None:
        """Note an effect once, however often a loop repeats it. `source` is the text behind it."""
        if len(source) > LONGEST_SOURCE:
            # Cut between words, because redaction cannot recognise half of a token.
            source = source[:LONGEST_SOURCE].rpartition(" ")[0] + " …"
        effect = {"kind": kind, **facts, "source": shown(source)}
        if (key := repr(effect)) not in self.effects:
            self.effects[key] = effect
            self.size += len(key)
        if self.size > MAX_SIZE:
            raise Undecidable(f"what it does takes more than {MAX_SIZE >> 20} MiB to describe")

    def files(self, kind: str, source: str, paths: list[str], **facts: bool) -> None:
        """Note what happens to absolute paths: one effect for each zone that a path reaches."""
        groups: dict[tuple[str, bool, str], list[str]] = {}
        for path in dict.fromkeys(path for path in paths if path not in STREAMS):
            recursive = facts.get("recursive", False) or BELOW in path
            apart = path if len(paths) <= MOST_APART else ""
            for zone, spellings in self.places.locate(path, follow=kind != "delete").items():
                groups.setdefault((zone, recursive, apart), []).extend(spellings)
        for (zone, recursive, _), (first, *others) in groups.items():
            details = {**facts, "recursive": recursive, **({"also": others} if others else {})}
            home, project = self.probe.home, self.probe.project
            self.add(kind, source, path=first, zone=zone, home=home, project=project, **details)
