"""Erase a text, or a person, from the trail.

An entry's body is erased whole, because its header commits to the whole. When a text is erased,
a copy of the entry with that text masked is then logged at the trail's end.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from django.db.models import F, QuerySet
from django.urls import reverse

from collector.model import Json
from dashboard.activity.events import Event, summary_of
from dashboard.activity.following import ROWS
from dashboard.compliance.exports import jobs
from dashboard.compliance.exports.models import Export, Format
from dashboard.compliance.retention import bodies, copies, leftovers, policies
from dashboard.compliance.retention.holds import held_among
from dashboard.compliance.retention.models import Erasure, Hold, Place, Preview, Sample
from dashboard.compliance.retention.secret_matcher import SecretMatcher
from dashboard.core.untrusted import text
from dashboard.devices.enrolment import revoke_device
from dashboard.devices.models import Person
from dashboard.ingest import masks
from dashboard.ingest.storing import fill_header
from dashboard.policies.rules.models import PublishedPolicy
from dashboard.proofs.pack import ERASED, PRUNED
from dashboard.trail import keys, log, reading
from dashboard.trail.masks import MASK
from dashboard.trail.models import DEVICE_KINDS, Head, Skip
from dashboard.trail.reading import Stored

SAMPLES = 20


class Held(Exception):
    def __init__(self) -> None:
        super().__init__("Some entries are under a legal hold. Release the hold first.")


@dataclass
class Target:
    erasure: Erasure

    def __post_init__(self) -> None:
        self.person, self.text = self.erasure.person, keys.unseal(self.erasure.sealed)
        self.matcher = SecretMatcher(self.text, is_address=bool(self.person))
        self._subject = b'"subject":"%s"' % self.person.id.hex.encode() if self.person else b""

    def is_about_person(self, entry: Stored) -> bool:
        return bool(self._subject) and self._subject in entry.header

    def masked(self, entry: Stored) -> Json:
        """The actor is exempt, so that no erasure can hide which user did something."""
        body = entry.read_body()
        kept = {} if entry.kind in DEVICE_KINDS else {"actor": body["actor"]}
        return {**self.matcher.masked(body), **kept}

    def is_in(self, entry: Stored) -> bool:
        if not entry.body or entry.kind in (ERASED, PRUNED):
            return False
        return self.is_about_person(entry) or (
            self.matcher.may_be_in(entry.body) and self.masked(entry) != entry.read_body()
        )

    def _is_in_header(self, entry: Stored) -> bool:
        """A rule's id is the only text in a header that users choose."""
        matcher = self.matcher
        return matcher.may_be_in(entry.header) and matcher.is_in(entry.read_header()["rules"])

    def search(self, first: int, end: int) -> Iterator[list[Stored]]:
        own, percent = Erasure.objects.filter(pk=self.erasure.pk), -1
        for stretch in reading.stretches(first, end):
            entries = reading.stored(reading.within(stretch))
            if named := [each.seq for each in entries if self._is_in_header(each)]:
                own.update(last_in_header=named[-1])
            if found := list(filter(self.is_in, entries)):
                yield found
            before, percent = percent, 100 * (stretch.start - first) // (end - first)
            if percent > before:
                own.update(percent=percent)


def preview(erasure: Erasure) -> Preview:
    target = Target(erasure)
    counts, samples = Counter[str](), list[Sample]()
    exports = set(_exports_named(target.matcher).values_list("pk", flat=True))
    for found in target.search(Head.objects.get().first, log.size()):
        exports.update(bodies.exports_with(found).values_list("pk", flat=True))
        counts["held"] += len(held_among(found))
        for entry in found:
            counts["erased" if target.is_about_person(entry) else "masked"] += 1
            if len(samples) < SAMPLES:
                samples.append(_sample(entry, target.masked(entry)))
    earlier = [
        each.version for each in policies.containing(target.matcher) if policies.can_redact(each)
    ]
    if earlier or target.person:
        exports.update(_packs().values_list("pk", flat=True))
    devices = target.person.devices.filter(revoked_at=None).count() if target.person else 0
    counts["erased"] += devices  # Each revocation logs one more entry about the person.
    return {
        "erased": counts["erased"],
        "masked": counts["masked"],
        "held": counts["held"],
        "samples": samples,
        "rows": sum(1 for _ in copies.rows_with(target.matcher)),
        "exports": len(exports),
        "devices": devices,
        "policies": earlier,
        "remains": leftovers.find(target.matcher, target.person, is_preview=True)
        + _in_headers(erasure),
    }


def erase(erasure: Erasure) -> list[Place]:
    """Return the places that still hold the text. Each step is safe to repeat after a crash.

    What it deletes is still in SQLite's free pages afterwards, until those are wiped.
    """
    target = Target(erasure)
    if Hold.objects.exists() and preview(erasure)["held"]:
        raise Held
    for device in target.person.devices.all() if target.person else ():
        revoke_device(device, actor=erasure.actor, reason="Its owner's data was erased")
    if not target.person:
        masks.add(target.matcher.forms)
    copies.wait_for_queue()
    with log.altering():
        for _ in range(2):  # The second time, for what came in meanwhile.
            _erase_new_entries(target)
        jobs.delete_pruned()  # They may hold the text, and their entries cannot be searched.
        if target.person:
            _delete(_packs())
            copies.forget_person(target.person, target.text)
        previews = Erasure.objects.filter(state=Erasure.State.PREVIEWED)
        previews.update(state=Erasure.State.SEARCHING, found={})  # They quote entries.
        _redact_policies(target)
        return _erase_copies(target)


def resume(erasure: Erasure) -> list[Place]:
    """Continue an erasure that had to leave the text somewhere, from where it may have spread.

    Later events need a new erasure. Otherwise an open one could hide a word for good.
    """
    target = Target(erasure)
    if target.person and Person.objects.filter(email=target.text).exists():
        return []  # The address has been enrolled again, so the server has a new use for it.
    with log.altering():
        _redact_policies(target)
        if places := leftovers.find(target.matcher, target.person, is_preview=True):
            return places + _in_headers(erasure)
        if not _erase_new_entries(target, spare_events=True):
            advice = "Rotate the secret if it is still in use, and then erase the text again."
            return [Place("Events that arrived after this erasure", advice, reverse("erasures"))]
        return _erase_copies(target)


def _redact_policies(target: Target) -> None:
    erasure = target.erasure
    for version in [each.version for each in policies.containing(target.matcher)]:
        with log.writing():
            erasure.policies = sorted({*erasure.policies, version})
            erasure.save(update_fields=["policies"])
            if policies.can_redact(policy := PublishedPolicy.objects.get(version=version)):
                policies.redact(policy, target.matcher, erasure.pk)
                _delete(_packs())  # They include the policies' files.


def _erase_copies(target: Target) -> list[Place]:
    _delete(_exports_named(target.matcher))
    copies.scrub(target.matcher)
    copies.purge_redis(target.matcher, target.person)
    places = leftovers.find(target.matcher, target.person)
    _erase_new_entries(target)  # Removing the text from somewhere logs what was there before.
    if Skip.objects.filter(part=Skip.COUNTS).exists():  # A wrong count may keep a name alive.
        places.append(Place("The counts, possibly", "Run `hookwatch-server rebuild`."))
    return places + _in_headers(target.erasure)


def _erase_new_entries(target: Target, *, spare_events: bool = False) -> bool:
    """Return False if it stopped at an event because of `spare_events`."""
    erasure, end = target.erasure, log.size()
    reached = end
    ROWS.catch_up()  # A hold also covers an entry by the time of its action.
    for found in target.search(max(erasure.searched_to, Head.objects.get().first), end):
        if spare_events and any(entry.kind in DEVICE_KINDS for entry in found):
            reached = found[0].seq
            break
        _erase_entries(target, found)
    erasure.searched_to = reached
    erasure.save(update_fields=["searched_to"])
    return reached == end


def _in_headers(erasure: Erasure) -> list[Place]:
    own = Erasure.objects.filter(pk=erasure.pk, last_in_header__gte=Head.objects.get().first)
    advice = (
        "Headers are signed and cannot change. Replace the rule with one under another name. The "
        "text goes when those entries pass the retention period."
    )
    return [Place("A rule's id in the headers of trail entries", advice)] if own.exists() else []


def _delete(exports: QuerySet[Export]) -> None:
    jobs.end(exports, Export.State.ERASED, actor=log.SERVER)


def _packs() -> QuerySet[Export]:
    return Export.objects.filter(format=Format.EVIDENCE, state=Export.State.READY)


def _exports_named(matcher: SecretMatcher) -> QuerySet[Export]:
    """The exports whose filters contain the text."""
    kept = Export.objects.filter(state__in=(*Export.UNFINISHED, Export.State.READY))
    return kept.filter(pk__in=[each.pk for each in kept if matcher.is_in(each.filters)])


def _erase_entries(target: Target, found: list[Stored]) -> None:
    with log.writing():
        if held_among(found):
            raise Held
        masked = [
            _masked_copy(each, target.masked(each))
            for each in found
            if not target.is_about_person(each)
        ]
        bodies.remove(found, masked, erasure=target.erasure.pk)
        _delete(bodies.exports_with(found))
        Erasure.objects.filter(pk=target.erasure.pk).update(erased=F("erased") + len(found))


def _masked_copy(entry: Stored, body: Json) -> log.NewEntry:
    header = entry.read_header()
    body["restates"] = bodies.original_of(entry)
    copy = log.NewEntry(
        entry.kind, body, header["subject"], header["device"], header["action"], header["rules"]
    )
    if entry.kind in DEVICE_KINDS:
        with suppress(Exception):  # An event that we cannot read must be erasable too.
            fill_header(copy)
    return copy


def _sample(entry: Stored, body: Json) -> Sample:
    event = Event(body)
    return {
        "seq": entry.seq,
        "at": bodies.original_of(entry)["at"],
        "kind": event.name or entry.kind,
        "who": event.person or text(body, "actor"),
        "text": (summary_of(event.call) or next(_masked_texts(body), ""))[:200],
    }


def _masked_texts(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _masked_texts(each)
    elif isinstance(value, str) and MASK in value:
        yield value
