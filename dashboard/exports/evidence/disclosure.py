"""How much of each entry a pack shows: all of it, only its header, or nothing."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from dashboard.devices.models import Device, Person
from dashboard.exports.selection import Selection
from dashboard.proofs import pack
from dashboard.trail import reading
from dashboard.trail.events import mapping
from dashboard.trail.filters import NOT
from dashboard.trail.models import Change, Entry
from dashboard.trail.reading import Stored

Json = dict[str, Any]

# Whatever the filter, an auditor needs these.
GOVERNANCE = (
    *("policy.", "exception.", "alert.", "action.marked", "device.", "gap", "finding"),
    *(
        pack.ERASED,
        pack.PRUNED,
        "trail.renamed",
        "trail.checked",
        "erasure.",
        "hold.",
        "clock.",
        "retention.",
    ),
)
_IN_HEADER = {
    "verdict": "verdict",
    "severity": "severity",
    "rule": "rules",
    "person": "subject",
    "device": "device",
}


class Shown(NamedTuple):
    entry: Stored
    header: Json
    is_whole: bool
    is_selected: bool = False


def selector_of(selection: Selection) -> dict[str, dict[str, list[str]]] | None:
    """The filter in terms of headers, if it can be put so."""
    selector: dict[str, dict[str, list[str]]] = {"only": {}, "never": {}}
    for name, values in selection.filters.items():
        if not (field := _IN_HEADER.get(facet := name.removeprefix(NOT))):
            return None
        selector["only" if facet == name else "never"][field] = _as_in_headers(facet, values)
    return selector


def _as_in_headers(facet: str, values: list[str]) -> list[str]:
    wanted = {value.casefold() for value in values}
    if facet in ("person", "device"):
        named = (
            Person.objects.values_list("id", "email")
            if facet == "person"
            else Device.objects.values_list("id", "name")
        )
        return sorted(id.hex for id, name in named if name.casefold() in wanted)
    return sorted(wanted | set(values))


class Disclosure:
    def __init__(self, selection: Selection, size: int) -> None:
        self.selection, self.size = selection, size
        self.selector = selector_of(selection)
        self._erased: dict[int, int] = {}  # The erasure of each one that is shown.
        whose = {
            sense: {
                _IN_HEADER[facet]: _as_in_headers(facet, selection.filters[sign + facet])
                for facet in ("person", "device")
                if sign + facet in selection.filters
            }
            for sense, sign in (("only", ""), ("never", NOT))
        }
        self._whose = pack.Selector(**whose)

    def concerns(self, subject: str, device: str) -> bool:
        """A pack about one person does not tell of another's devices or exceptions."""
        return not subject or self._whose.matches({"subject": subject, "device": device})

    def before(self) -> Iterator[Shown]:
        first, head = self.selection.first, self.selection.head
        published = Change.objects.filter(kind=pack.PUBLISHED, entry__lt=first)
        yield from self._singly(set(published.values_list("entry_id", flat=True)), first - 1)
        if first == head.first > 0:
            boundary = Stored(first - 1, 0, "", bytes(head.boundary), b"", b"", None)
            yield Shown(boundary, boundary.read_header(), is_whole=False)

    def within(self) -> Iterator[Shown]:
        """Every entry of the period. Those that are not whole are for a complete pack's proof."""
        selector = pack.Selector(**self.selector) if self.selector else None
        for stretch in self.selection.stretches():
            found = self.selection.found_in(stretch)
            for entry in reading.stored(reading.within(stretch)):
                header = _header_of(entry)
                is_selected = bool(selector and selector.wants(header)) or entry.seq in found
                is_whole = is_selected or (
                    entry.kind.startswith(GOVERNANCE)
                    and self.concerns(header["subject"], header["device"])
                )
                yield self._noted(Shown(entry, header, is_whole, is_selected))

    def after(self) -> Iterator[Shown]:
        end, later = self.selection.end, Change.objects.filter(entry__lt=self.size)
        pruned = (
            later.filter(kind=pack.PRUNED).order_by("-entry").values_list("entry_id", flat=True)
        )
        wanted = {*self._erased.values(), *pruned[:1], *self._restatements()}
        yield from self._singly(
            {seq for seq in wanted if seq >= end}, end if end < self.size else -1
        )

    def _restatements(self) -> Iterator[int]:
        """The masked copies of the erased entries. Each erasure's follow it directly."""
        erasures = Change.objects.filter(
            kind=pack.ERASED, entry__gte=self.selection.end, entry__lt=self.size
        )
        for erasure in erasures.select_related("entry") if self._erased else ():
            start, count = erasure.entry.seq + 1, len(erasure.entry.read_body()["entries"])
            for entry in reading.stored(
                reading.within(range(start, min(start + count, self.size)))
            ):
                if mapping(entry.read_body(), "restates").get("seq") in self._erased:
                    yield entry.seq

    def _singly(self, whole: set[int], neighbour: int) -> Iterator[Shown]:
        for seq in sorted(whole | {neighbour} if self.selector else whole):
            for entry in reading.stored(Entry.objects.filter(seq=seq)):
                yield self._noted(Shown(entry, _header_of(entry), is_whole=seq in whole))

    def _noted(self, shown: Shown) -> Shown:
        if shown.is_whole and shown.entry.erased_by is not None:
            self._erased[shown.entry.seq] = shown.entry.erased_by
        return shown


def _header_of(entry: Stored) -> Json:
    try:
        return entry.read_header()
    except ValueError:
        raise OSError(0, f"entry {entry.seq} is damaged") from None
