"""Write a pack's zip. Entries stream into it, while its other files wait in temporary files."""

import json
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from hashlib import sha256
from itertools import chain, islice
from pathlib import Path
from typing import IO

from django.conf import settings
from django.utils import timezone

from dashboard.compliance.exports.evidence import report
from dashboard.compliance.exports.evidence.action_counts import ActionCounts
from dashboard.compliance.exports.evidence.disclosure import Disclosure, PackEntry
from dashboard.compliance.exports.evidence.proof import Proof
from dashboard.compliance.exports.evidence.summary import Summary
from dashboard.compliance.exports.selection import Selection
from dashboard.core.files import part_of
from dashboard.proofs import notes, pack
from dashboard.trail import keys, signing
from dashboard.trail.models import Checkpoint, Succession

MOST_EARLIER_CHECKPOINTS = 1000


class Contents:
    """The zip's files, with what the manifest will say of each."""

    def __init__(self, archive: zipfile.ZipFile, stack: ExitStack) -> None:
        self.archive, self.stack = archive, stack
        self.listed: dict[str, pack.SignedFile] = {}
        self._deferred: dict[str, IO[bytes]] = {}

    def add(self, name: str, pieces: Iterable[bytes]) -> None:
        digest, size = sha256(), 0
        info = zipfile.ZipInfo(name, timezone.now().timetuple()[:6])
        info.compress_type, info.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
        info._compresslevel = 1  # type: ignore[attr-defined]  # Public only from Python 3.13.
        with self.archive.open(info, "w", force_zip64=name in (pack.ENTRIES, pack.PROOF)) as member:
            for piece in pieces:
                digest.update(piece)
                size += member.write(piece)
        self.listed[name] = {"bytes": size, "sha256": digest.hexdigest()}

    def open_deferred(self, name: str) -> IO[bytes]:
        """A file to fill while another is being added. A name used again gives its next part."""
        names = (str(part_of(Path(name), n)) for n in range(1, len(self._deferred) + 2))
        file = self.stack.enter_context(tempfile.TemporaryFile(dir=settings.DATA_DIR))  # noqa: SIM115
        self._deferred[next(each for each in names if each not in self._deferred)] = file
        return file

    def add_deferred(self) -> None:
        for name, file in self._deferred.items():
            file.seek(0)
            self.add(name, iter(partial(file.read, 1 << 20), b""))


def write_pack(
    file: IO[bytes], selection: Selection, signed: Checkpoint, *, actor: str, since: int | None
) -> None:
    handed_out = Checkpoint.objects.filter(is_handed_out=True).order_by("-size")
    cuts = {*handed_out.values_list("size", flat=True)[:MOST_EARLIER_CHECKPOINTS], since or 0}
    with ExitStack() as stack:
        contents = Contents(stack.enter_context(zipfile.ZipFile(file, "w")), stack)
        proof, counts = Proof(contents.open_deferred(pack.PROOF), cuts), ActionCounts(selection)
        disclosure = Disclosure(selection, counts.outside)
        summary = Summary(disclosure, counts, contents.open_deferred)
        in_period = summary.read_period(disclosure.within())
        entries = chain(
            summary.read_outside(disclosure.before()),
            (each for each in in_period if each.is_whole or disclosure.selector),
            summary.read_outside(disclosure.after()),
        )
        lines = _lines(entries, proof)
        contents.add(pack.ENTRIES, iter(lambda: b"".join(islice(lines, 200)), b""))
        proof.skip_to(signed.size)
        summary.finish()
        contents.add_deferred()

        # A policy from which a secret was erased has lost its signature, and its hash has changed.
        for policy in summary.policies().exclude(signature="").iterator(20):
            contents.add(pack.policy_file(policy.version), [policy.document.encode()])
        contents.add(pack.CHECKPOINT, [signed.note.encode()])
        contents.add(pack.KEYS, [json.dumps(signing.successions(Succession.Of.TRAIL)).encode()])
        contents.add("report.html", [report.render(summary, signed, actor).encode()])
        manifest = _manifest(disclosure, contents.listed, actor)
        statement = f"{pack.MANIFEST_TITLE}\n{sha256(manifest).hexdigest()}\n"
        contents.add(pack.MANIFEST, [manifest])
        signature = notes.sign(statement, selection.head.origin, keys.trail_key())
        contents.add(pack.SIGNATURE, [signature.encode()])


def _lines(entries: Iterable[PackEntry], proof: Proof) -> Iterator[bytes]:
    for entry, _, is_whole in entries:
        proof.entry(entry.seq)
        if is_whole:
            yield pack.entry_line(entry.header, entry.salt, entry.body, entry.erased_by)
        else:
            yield entry.header + b"\n"


def _manifest(disclosure: Disclosure, files: dict[str, pack.SignedFile], actor: str) -> bytes:
    selection = disclosure.selection
    manifest = {
        "v": pack.VERSION,
        "made_at": timezone.now().isoformat(timespec="seconds"),
        "made_by": actor,
        "period": {"from": selection.start, "to": selection.stop, "stated": selection.period},
        "filters": selection.filters,
        "selector": disclosure.selector,
        "range": [selection.first, selection.end],
        "files": files,
    }
    return json.dumps(manifest, indent=2).encode()
