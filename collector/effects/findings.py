"""The effects of one call, as flat JSON. `docs/effects.md` lists their fields."""

from __future__ import annotations

from collector.effects import Exhausted
from collector.effects.disk.paths import homes_above, lineage
from collector.effects.disk.places import Places
from collector.effects.disk.repository import UNDETERMINED
from collector.effects.settings import switches_hooks_off
from collector.effects.text.marks import BELOW, CREDENTIAL, ENVIRONMENT, FETCHED, UNKNOWN, shown
from collector.effects.text.targets import host_of, is_loopback

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from collector.effects.disk.locator import Locator
    from collector.effects.disk.repository import Repository

    Json = dict[str, Any]

LONGEST_SOURCE = 400
MAX_SIZE = 32 << 20
MOST_APART = 20  # More paths than this share their effects, as the matches of a glob do.
STREAMS = frozenset(("/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty"))
# The ways to touch a file. The first of each is the usual one.
WAYS = {
    "read": ("show", "load"),
    "write": ("replace", "change", "create"),
    "delete": ("remove", "move"),
    "chmod": ("adjust", "open", "close", "own"),
    "list": ("show",),
}
# These act on a folder's own code. Any other operation acts on a host, a database or the machine.
OPERATIONS_ON_CODE = ("deploy", "migrate", "discard-work", "discard-history")


class Findings:
    """The effects so far. In each method, `source` is the part of the call behind the effect."""

    __slots__ = ("effects", "locator", "read_from", "repositories", "size")

    def __init__(self, locator: Locator | None = None) -> None:
        """Without a `locator`, effects do not say which repository they touch."""
        self.effects: dict[object, Json] = {}
        self.size = 0
        self.locator = locator
        self.repositories = self._session()  # Those that the present step works in.
        self.read_from: dict[Repository, None] = {}  # Those whose files the call has read so far.

    def _session(self) -> list[Repository]:
        return [self.locator.session] if self.locator else []

    def text(self, kind: str, text: str) -> None:
        self.effects[kind, text] = {"kind": kind, "text": text}

    def add(self, kind: str, source: str, **facts: object) -> None:
        """Note an effect once, however often a loop repeats it."""
        self._add({"kind": kind, **facts, "source": _shortened(source)}, self.repositories)

    def _add(self, effect: Json, repositories: list[Repository]) -> None:
        for each in self.in_each(effect, repositories):
            if (key := repr(each)) not in self.effects:
                self.effects[key] = each
                self.size += len(key)
        if self.size > MAX_SIZE:
            raise Exhausted(f"what it does takes more than {MAX_SIZE >> 20} MiB to describe")

    def in_each(self, effect: Json, repositories: list[Repository]) -> list[Json]:
        """The effect, once for each repository. Only one that is not the session's is named."""
        if not self.locator:
            return [effect]
        session = self.locator.session
        return [
            effect if each == session else effect | {"repository": list(each)}
            for each in repositories
        ]

    def _holding(self, paths: list[str], places: Places, is_tree: bool = False) -> list[Repository]:
        if not self.locator or places.probe is not self.locator.probe:  # It is another machine's.
            return self.repositories
        below = self.locator.below(paths) if is_tree else []
        return self.locator.of_paths(paths, self.repositories) + below

    def operation(
        self, name: str, source: str, targets: Iterable[str] = (), inputs: Iterable[Repository] = ()
    ) -> None:
        """`inputs` are the repositories of the files that it is given."""
        named = [target for target in dict.fromkeys(map(shown, targets)) if target.strip("…")]
        effect = {"kind": "operation", "name": name, "targets": named, "source": _shortened(source)}
        session = [] if name in OPERATIONS_ON_CODE else self._session()
        self._add(effect, [*self.repositories, *session, *inputs])

    def connect(self, source: str, address: str, sent: str = "") -> str:
        """Note a connection over which `sent` goes, and give what comes back."""
        host = host_of(address)
        effect = {"kind": "connect", "host": shown(host), "source": _shortened(source)}
        self._add(effect, self._session() + self.repositories)  # A host is in no repository.
        if is_loopback(host):
            return UNKNOWN
        for origin, name in ((ENVIRONMENT, "send-environment"), (CREDENTIAL, "send-credential")):
            if origin in sent:
                self.operation(name, source, [host])
        return UNKNOWN + FETCHED

    def files(
        self,
        kind: str,
        source: str,
        paths: list[str],
        places: Places,
        recursive: bool = False,
        how: str = "",
    ) -> None:
        """Note what happens to absolute paths: one effect for each zone that a path reaches."""
        groups: dict[tuple[Places, str, bool, bool, str], list[str]] = {}
        for written in dict.fromkeys(path for path in paths if not _is_stream(path)):
            disk, path = places.reach(written)
            apart = path if len(paths) <= MOST_APART else ""
            for zone, spellings in disk.locate(path, kind).items():
                is_tree = recursive or BELOW in path
                # Of a tree elsewhere on the machine, it is enough that its top folder is there.
                is_elsewhere = is_tree and zone == "outside"
                looked_at = lineage(spellings[0])[:1] if is_elsewhere else spellings
                facts = (is_tree, any(map(disk.probe.may_exist, looked_at)))
                groups.setdefault((disk, zone, *facts, apart), []).extend(spellings)
        for (disk, zone, recursive, exists, _), (first, *others) in groups.items():
            effect = {
                "kind": kind,
                "path": first,
                **({"also": others} if others else {}),
                "zone": zone,
                "how": how or WAYS[kind][0],
                "recursive": recursive,
                "exists": exists,
                "homes": list(dict.fromkeys(disk.probe.homes + homes_above([first, *others]))),
                "project": disk.probe.project,
                "source": _shortened(source),
            }
            touched = self._holding([first, *others], disk, recursive and zone != "temp")
            self._add(effect, touched)
            if kind == "read":
                self.read_from |= dict.fromkeys(each for each in touched if each != UNDETERMINED)

    def write(self, source: str, path: str, text: str, places: Places, how: str = "") -> None:
        """Note a write, and remember its text for a later step that reads or runs the file."""
        if _is_stream(path):
            return
        self.files("write", source, [path], places, how=how)
        if text.strip(UNKNOWN) and (path, text, 0) not in self.effects:
            where = {"homes": places.probe.homes, "project": places.probe.project}
            facts = {"text": shown(text), "path": shown(path), "source": _shortened(source)}
            touched = self._holding([shown(places.real(path))], places)
            for at, each in enumerate(self.in_each({"kind": "content", **facts, **where}, touched)):
                self.effects[path, text, at] = each
        places.remember(path, text, appends=how == "change")
        if switches_hooks_off(places, path, text, replaces=how != "change"):
            self.operation("hooks-off", source)


def _is_stream(path: str) -> bool:
    """On the disk, `/dev/fd/1` would lead to the guard's own output."""
    return path in STREAMS or (path.startswith("/dev/fd/") and path[len("/dev/fd/") :].isdigit())


def _shortened(source: str) -> str:
    if len(source) > LONGEST_SOURCE:
        # Cut between words, because redaction cannot recognise half of a token.
        source = source[:LONGEST_SOURCE].rpartition(" ")[0] + " …"
    return shown(source)
