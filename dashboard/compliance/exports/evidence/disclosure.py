"""How much of each entry a pack shows: all of it, only its header, or nothing."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from dashboard.activity.filters import NOT
from dashboard.activity.search import Search
from dashboard.compliance.exports.selection import Selection, batches, stored
from dashboard.devices.models import Device, Person
from dashboard.proofs import pack
from dashboard.trail.models import Change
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


def selector_of(selection: Selection) -> dict[str, dict[str, list[str]]] | None:
    """The filter in terms of headers, if it can be put so."""
    selector: dict[str, dict[str, list[str]]] = {"only": {}, "never": {}}
    for name, values in selection.filters.items():
        if not (field := _IN_HEADER.get(facet := name.removeprefix(NOT))):
            return None
        selector["only" if facet == name else "never"][field] = _as_in_headers(facet, values)
    return selector


def _as_in_headers(facet: str, values: list[str]) -> list[str]:
    """Letter case counts as it does in the feed. Headers may have values that no action has."""
    spellings = Search(included={facet: values}).permitted[facet]
    loose = {value.casefold() for value in values if value not in spellings}
    if facet in ("person", "device"):
        named = (
            Person.objects.values_list("id", "email")
            if facet == "person"
            else Device.objects.values_list("id", "name")
        )
        return sorted(id.hex for id, name in named if name in spellings or name.casefold() in loose)
    return sorted({*spellings, *loose, *values})


class Disclosure:
    """The entries that were logged in the period, and those of `outside` that bear on it."""

    def __init__(self, selection: Selection, outside: set[int]) -> None:
        self.selection = selection
        self.selector = selector_of(selection)
        self._wanted = pack.Selector(**self.selector) if self.selector else None
        published = Change.objects.filter(
            kind=pack.PUBLISHED, place__lt=selection.first, entry__lt=selection.size
        )
        self._outside = outside | set(published.values_list("entry_id", flat=True))
        whose = {
            sense: {
                _IN_HEADER[facet]: _as_in_headers(facet, selection.filters[sign + facet])
                for facet in ("person", "device")
                if sign + facet in selection.filters
            }
            for sense, sign in (("only", ""), ("never", NOT))
        }
        self._whose = pack.Selector(**whose)
        self.is_about_some_people = any(whose.values())

    def concerns(self, subject: str, device: str) -> bool:
        """A pack about one person does not tell of another's devices or exceptions."""
        return not subject or self._whose.matches({"subject": subject, "device": device})

    def before(self) -> Iterator[Shown]:
        first, head = self.selection.first, self.selection.head
        yield from self._singly({seq for seq in self._outside if seq < first}, first - 1)
        if first == head.first > 0:
            boundary = Stored(first - 1, 0, "", bytes(head.boundary), b"", b"", None)
            yield Shown(boundary, boundary.read_header(), is_whole=False)

    def within(self) -> Iterator[Shown]:
        """Every entry of the period. Those that are not whole are for a complete pack's proof."""
        for stretch in self.selection.stretches(self.selection.first, self.selection.end):
            for shown in self._filtered(stretch):
                if shown.is_whole and shown.entry.erased_by is not None:
                    self._outside.add(shown.entry.erased_by)
                yield shown

    def after(self) -> Iterator[Shown]:
        end, size = self.selection.end, self.selection.size
        pruned = Change.objects.filter(kind=pack.PRUNED, entry__lt=size).order_by("-entry")
        wanted = {*self._outside, *pruned.values_list("entry_id", flat=True)[:1]}
        for seqs in self.selection.later_copies():
            wanted.update(shown.entry.seq for shown in self._filtered(seqs) if shown.is_whole)
        yield from self._singly({seq for seq in wanted if seq >= end}, end if end < size else -1)

    def _filtered(self, seqs: Collection[int]) -> Iterator[Shown]:
        found = self.selection.matching(seqs)
        for entry in stored(seqs):
            header = _header_of(entry)
            is_selected = bool(self._wanted and self._wanted.wants(header)) or entry.seq in found
            is_whole = is_selected or (
                entry.kind.startswith(GOVERNANCE)
                and self.concerns(header["subject"], header["device"])
            )
            yield Shown(entry, header, is_whole)

    def _singly(self, whole: set[int], neighbour: int) -> Iterator[Shown]:
        for seqs in batches(sorted(whole | {neighbour} if self.selector else whole)):
            for entry in stored(seqs):
                yield Shown(entry, _header_of(entry), is_whole=entry.seq in whole)


def _header_of(entry: Stored) -> Json:
    try:
        return entry.read_header()
    except ValueError:
        raise OSError(0, f"entry {entry.seq} is damaged") from None
