"""The effects of one call, as flat JSON. `docs/guard.md` lists their fields."""

from __future__ import annotations

from collector.effects.marks import BELOW, shown
from collector.effects.places import locate
from collector.effects.probe import Probe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

LONGEST_SOURCE = 400
STREAMS = frozenset(("/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty"))


class Findings:
    __slots__ = ("effects", "probe")

    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        self.effects: dict[str, Json] = {}

    def add(self, kind: str, source: str, **facts: object) -> None:
        """Note an effect once, however often a loop repeats it. `source` is the text behind it."""
        if len(source) > LONGEST_SOURCE:
            # Cut between words, because redaction cannot recognise half of a token.
            source = source[:LONGEST_SOURCE].rpartition(" ")[0] + " …"
        effect = {"kind": kind, **facts, "source": shown(source)}
        self.effects.setdefault(repr(effect), effect)

    def file(self, kind: str, source: str, path: str, **facts: bool) -> None:
        """Note what happens to an absolute path: one effect for each zone that it reaches."""
        if path in STREAMS:
            return
        facts["recursive"] = facts.get("recursive", False) or BELOW in path
        for zone, (first, *others) in locate(path, self.probe, follow=kind != "delete").items():
            also = {"also": others} if others else {}
            self.add(kind, source, path=first, **also, zone=zone, home=self.probe.home, **facts)
