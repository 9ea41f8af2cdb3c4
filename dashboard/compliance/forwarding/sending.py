"""Send each forwarder what follows its cursor, and move the cursor only after delivery."""

import logging
import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from datetime import timedelta
from threading import Event

from cryptography.fernet import InvalidToken
from django.db.models import Q
from django.utils import timezone

from dashboard.activity.models import Severity
from dashboard.alerts.addresses import Forbidden
from dashboard.alerts.failures import has_waited, pause_after
from dashboard.alerts.raising import report_failure
from dashboard.compliance.exports import ocsf
from dashboard.compliance.forwarding import hec, syslog
from dashboard.compliance.forwarding.models import Forwarder
from dashboard.compliance.forwarding.shortening import shortened
from dashboard.compliance.forwarding.transport import Undelivered
from dashboard.compliance.forwarding.trust import ADVICE
from dashboard.core.connections import explain_error
from dashboard.proofs import checkpoint
from dashboard.trail import log, reading
from dashboard.trail.models import Checkpoint, Entry
from dashboard.trail.tree import Tree

logger = logging.getLogger(__name__)

MOST_FORWARDERS = 10
BATCH_BYTES = 200_000  # Of bodies. As OCSF that is below the 1 MB that Splunk Cloud takes.
LOOK_SECONDS = 1
SHORT_BYTES = 2048  # What is sent of a record that was refused whole.
ALARMING_FAILURES = 8


@dataclass(frozen=True)
class Batch:
    forwarder: Forwarder
    records: list[ocsf.Json]
    cursor: int
    checkpoint: str
    refusals: list[str] = field(default_factory=list)  # For records that then went shortened.
    abandoned: Event = field(default_factory=Event)  # Ends the wait for Splunk's confirmation.


def is_due() -> bool:
    return Forwarder.objects.exists()


def run() -> None:
    """Only one process runs this at a time. A slow forwarder holds up no other."""
    under_way: dict[int, tuple[Batch, Future[Undelivered | None]]] = {}
    with ThreadPoolExecutor(MOST_FORWARDERS) as threads:
        while is_due() or under_way:
            for pk, (batch, sending) in list(under_way.items()):
                if sending.done():
                    del under_way[pk]
                    settle(batch, sending.result())
                elif not batch.forwarder.if_unchanged().exists():
                    batch.abandoned.set()
            for forwarder in Forwarder.objects.filter(~Q(pk__in=under_way), has_waited()):
                if due := next_batch(forwarder):
                    under_way[forwarder.pk] = due, threads.submit(attempt, due)
            if under_way:
                wait([sending for _, sending in under_way.values()], LOOK_SECONDS, FIRST_COMPLETED)
            else:
                time.sleep(LOOK_SECONDS)


def next_batch(forwarder: Forwarder) -> Batch | None:
    waiting = Entry.objects.filter(seq__gte=forwarder.cursor).order_by("seq")
    first = waiting.values_list("seq", flat=True).first()
    records, size, cursor = [], 0, forwarder.cursor
    if first is not None:
        for entry in reading.stored(reading.within(range(first, first + reading.ENTRIES_PER_READ))):
            records.append(ocsf.of_entry(entry))
            size, cursor = size + len(entry.header) + len(entry.body), entry.seq + 1
            if size >= BATCH_BYTES:
                break
    signed = Checkpoint.objects.filter(size__lte=cursor).order_by("size").last()
    if signed and signed.note != forwarder.checkpoint:
        records.append(ocsf.of_checkpoint(signed))
    return Batch(forwarder, records, cursor, signed.note if signed else "") if records else None


def attempt(batch: Batch) -> Undelivered | None:
    try:
        _send(batch, batch.records)
    except Undelivered as failure:
        return failure
    except InvalidToken:
        return Undelivered("Its secret was encrypted with another key. Enter it again.")
    except Forbidden as error:
        return Undelivered(str(error))
    except (OSError, UnicodeError) as error:
        return Undelivered(explain_error(error, batch.forwarder.host, advice=ADVICE))
    return None


def _send(batch: Batch, records: list[ocsf.Json]) -> None:
    """A record that is refused is found by halving, and goes shortened, to hold up no other."""
    try:
        _transmit(batch, records)
    except Undelivered as failure:
        if not failure.blames_records:
            raise
        if len(records) > 1:
            _send(batch, records[: len(records) // 2])
            _send(batch, records[len(records) // 2 :])
        else:
            _transmit(batch, [shortened(records[0], SHORT_BYTES, always=True)])
            uid = records[0]["metadata"]["uid"]
            batch.refusals.append(f"{failure} Entry {uid} was sent shortened.")


def _transmit(batch: Batch, records: list[ocsf.Json]) -> None:
    if batch.forwarder.kind == Forwarder.Kind.HEC:
        hec.send(batch.forwarder, records, batch.abandoned)
    else:
        syslog.send(batch.forwarder, records)


def settle(batch: Batch, failure: Undelivered | None) -> None:
    """An outcome says nothing of the status of a forwarder whose settings have since changed."""
    forwarder = batch.forwarder
    if failure:
        _note_failure(forwarder, failure)
        return
    _look_back(batch)
    for refusal in batch.refusals:
        report_failure(f"{forwarder} refused an entry", refusal, Severity.MEDIUM)
    Forwarder.objects.filter(pk=forwarder.pk).update(
        cursor=batch.cursor, checkpoint=batch.checkpoint or forwarder.checkpoint
    )
    forwarder.if_unchanged().update(failures=0, error="", delivered_at=timezone.now())


def _note_failure(forwarder: Forwarder, failure: Undelivered) -> None:
    failures = forwarder.failures + 1
    ready_at = timezone.now() + max(timedelta(seconds=failure.wait), pause_after(failures))
    if not forwarder.if_unchanged().update(
        failures=failures, error=str(failure), ready_at=ready_at
    ):
        return
    if failures == 1:
        logger.warning("%r did not take entries: %s", forwarder.name, failure)
    if failures == ALARMING_FAILURES:
        report_failure(f"Forwarding to {forwarder} is failing", str(failure), Severity.MEDIUM)


def _look_back(batch: Batch) -> None:
    forwarder = batch.forwarder
    if (first := batch.records[0]["metadata"].get("sequence", 0)) > forwarder.cursor:
        lost = (
            f"{first - forwarder.cursor:,} entries were gone from the trail before they were sent."
        )
        report_failure(f"{forwarder} missed entries", lost)
    if forwarder.checkpoint and batch.checkpoint != forwarder.checkpoint:
        held = checkpoint.read(forwarder.checkpoint)
        if not Tree().extends(held, log.size()):
            said = (
                f"It disagrees with the checkpoint of {held.size:,} entries that {forwarder} has."
            )
            report_failure("The trail's history has changed", said, Severity.CRITICAL)
