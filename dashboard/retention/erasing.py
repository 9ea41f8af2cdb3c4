"""Erase a text, or a person, from the trail.

An entry's body is erased whole, because that is what its header commits to. Where only a text was
at fault, the entry is then restated at the trail's end with that text masked.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import F, Q, QuerySet

from dashboard.devices.enrolment import revoke_device
from dashboard.exports import jobs
from dashboard.exports.models import Export, Format
from dashboard.ingest import masks
from dashboard.proofs.pack import ERASED, PRUNED
from dashboard.retention import copies
from dashboard.retention.holds import held_among
from dashboard.retention.models import Erasure, Hold
from dashboard.retention.needle import Needle
from dashboard.retention.pruning import forget_about
from dashboard.trail import actions, keys, log, reading
from dashboard.trail.events import DEVICE_KINDS, Event, summary_of, text
from dashboard.trail.models import Entry, Head
from dashboard.trail.reading import Stored

SAMPLES = 20


class Held(Exception):
    def __init__(self) -> None:
        super().__init__("Some of it is under a legal hold. That has to be released first.")


@dataclass
class Target:
    erasure: Erasure

    def __post_init__(self) -> None:
        self.person, self.text = self.erasure.person, keys.unseal(self.erasure.sealed)
        self.needle = Needle(self.text, is_address=bool(self.person))
        self._mark = b'"subject":"%s"' % self.person.id.hex.encode() if self.person else b""

    def is_theirs(self, entry: Stored) -> bool:
        return bool(self._mark) and self._mark in entry.header

    def masked(self, entry: Stored) -> dict[str, Any]:
        """An erasure cannot hide which user did something."""
        body = entry.read_body()
        kept = {} if entry.kind in DEVICE_KINDS else {"actor": body["actor"]}
        return {**self.needle.masked(body), **kept}

    def is_in(self, entry: Stored) -> bool:
        if not entry.body or entry.kind in (ERASED, PRUNED):
            return False
        return self.is_theirs(entry) or (
            self.needle.may_be_in(entry.body) and self.masked(entry) != entry.read_body()
        )

    def search(self, first: int, end: int) -> Iterator[list[Stored]]:
        own, percent = Erasure.objects.filter(pk=self.erasure.pk), -1
        for stretch in reading.stretches(first, end):
            if found := list(filter(self.is_in, reading.stored(reading.within(stretch)))):
                yield found
            if percent < (percent := 100 * (stretch.start - first) // (end - first)):
                own.update(percent=percent)


def preview(erasure: Erasure) -> dict[str, Any]:
    """What would go. It is stored and shown, so it quotes nothing unmasked."""
    target = Target(erasure)
    counts, samples = Counter[str](), list[dict[str, Any]]()
    exports = set(Export.objects.filter(_has_pruned()).values_list("pk", flat=True))
    for found in target.search(Head.objects.get().first, log.size()):
        exports.update(_exports_with(found).values_list("pk", flat=True))
        counts["held"] += len(held_among(found))
        for entry in found:
            counts["erased" if target.is_theirs(entry) else "masked"] += 1
            if len(samples) < SAMPLES:
                samples.append(_sample(entry, target.masked(entry)))
    return {
        **{name: counts[name] for name in ("erased", "masked", "held")},
        "samples": samples,
        "rows": sum(1 for _ in copies.rows_with(target.needle)),
        "exports": len(exports),
        "devices": target.person.devices.count() if target.person else 0,
        "kept": copies.out_of_reach(target.needle),
    }


def erase(erasure: Erasure) -> None:
    """Each step can be done again, so one that is cut short is simply begun again.

    What it deletes is still in SQLite's free pages afterwards, until those are wiped.
    """
    target = Target(erasure)
    if Hold.objects.exists() and preview(erasure)["held"]:
        raise Held
    for device in target.person.devices.all() if target.person else ():
        revoke_device(device, actor=erasure.actor, reason="Its person's data was erased")
    if not target.person:
        masks.add(target.needle.forms)
    copies.wait_for_queue()
    with log.altering():
        first = Head.objects.get().first
        for _ in range(2):  # The second time, for what came in meanwhile.
            for found in target.search(first, first := log.size()):
                _erase_entries(target, found)
        named = [each.pk for each in Export.objects.all() if target.needle.is_in(each.filters)]
        packs = Q(format=Format.EVIDENCE, state=Export.State.READY) if target.person else Q(pk=None)
        jobs.end(
            Export.objects.filter(Q(pk__in=named) | packs | _has_pruned()),
            Export.State.ERASED,
            actor=log.SERVER,
        )
        if target.person:
            copies.forget_person(target.person, target.text)
        copies.scrub(target.needle)
        copies.purge_redis(target.needle, target.person)
        previews = Erasure.objects.filter(state=Erasure.State.PREVIEWED)
        previews.update(state=Erasure.State.SEARCHING, found={})  # They quote entries.


def _erase_entries(target: Target, found: list[Stored]) -> None:
    seqs = [entry.seq for entry in found]
    with log.writing() as head:
        if held_among(found):
            raise Held
        statement = {"actor": log.SERVER, "erasure": target.erasure.pk, "entries": seqs}
        restated = [
            _restated(each, target.masked(each)) for each in found if not target.is_theirs(each)
        ]
        log.append([log.Record(ERASED, statement), *restated])
        Entry.objects.filter(seq__in=seqs).update(salt=b"", body=b"", erased_by=head.size)
        forget_about(actions.forget(seqs, head.size + len(restated)))
        jobs.end(_exports_with(found), Export.State.ERASED, actor=log.SERVER)
        Erasure.objects.filter(pk=target.erasure.pk).update(erased=F("erased") + len(seqs))


def _restated(entry: Stored, body: dict[str, Any]) -> log.Record:
    header = entry.read_header()
    body["restates"] = _original(entry)
    if entry.kind in DEVICE_KINDS:
        return log.Record.of_event(Event(body), header["subject"], header["device"])
    return log.Record(
        entry.kind, body, header["subject"], header["device"], header["action"], header["rules"]
    )


def _exports_with(found: list[Stored]) -> QuerySet[Export]:
    """Those whose period has one of the entries. A pack also has changes from before its own."""
    has_changes = any(entry.kind not in DEVICE_KINDS for entry in found)
    earliest = min(_original(entry)["seq"] for entry in found)
    ready = Export.objects.filter(state=Export.State.READY, end__gt=earliest)
    return ready.filter(Q(first__lte=found[-1].seq) | Q(format__in=[Format.EVIDENCE] * has_changes))


def _has_pruned() -> Q:
    """An export with entries that are now pruned may hold the text, and nothing can tell."""
    return Q(state=Export.State.READY, first__lt=Head.objects.get().first, entries__gt=0)


def _original(entry: Stored) -> dict[str, int]:
    """Where and when it was first logged, which an earlier erasure may have moved it from."""
    original: dict[str, int] = entry.read_body().get("restates", {"seq": entry.seq, "at": entry.at})
    return original


def _sample(entry: Stored, body: dict[str, Any]) -> dict[str, Any]:
    who = text(Event(body).context, "person") or text(body, "actor")
    return {
        "seq": entry.seq,
        "at": entry.at,
        "kind": Event(body).name or entry.kind,
        "who": who,
        "text": summary_of(body)[:200],
    }
