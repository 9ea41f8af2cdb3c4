"""Check a pack's entries, one at a time, against the leaf hashes in its verified proof."""

import json
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator

from collector.model import Json
from dashboard.proofs import pack
from dashboard.proofs.archive import Unverified
from dashboard.proofs.header import SALT_BYTES, commitment
from dashboard.proofs.merkle import leaf_hash


class Entries:
    """Reads a pack's entries, and counts what it finds."""

    def __init__(self) -> None:
        self.bodies = self.erased = self.pruned_below = 0
        self.policies: dict[int, str] = {}  # The hash of each published version.
        # The erased entries that name each erasure, until that erasure has been read.
        self._erased_by: dict[int, array[int]] = defaultdict(lambda: array("q"))

    def read(
        self, leaves: Iterable[tuple[int, bytes]], lines: Iterator[bytes]
    ) -> Iterator[tuple[Json, bool]]:
        """Verify each entry. Yield its header, and whether its body is present or was erased."""
        latest = 0
        for seq, leaf in leaves:
            header, body, erased_by = _verify_entry(seq, leaf, next(lines, b""))
            if header["at"] < latest:
                raise Unverified(f"Entry {seq} is dated before the entry above it.")
            latest = header["at"]
            if body:
                self.bodies += 1
                self._read_body(header, body)
            elif erased_by is not None:
                self.erased += 1
                self._erased_by[erased_by].append(seq)
            yield header, bool(body) or erased_by is not None
        if added := next(lines, b""):
            raise Unverified(f"After its last entry, the pack has {_describe(added)}.")
        if self._erased_by:
            raise _unexplained(min(seqs[0] for seqs in self._erased_by.values()))

    def _read_body(self, header: Json, body: bytes) -> None:
        if header["kind"] == pack.ERASED:
            named = set(json.loads(body)["entries"])
            for seq in self._erased_by.pop(header["seq"], ()):
                if seq not in named:
                    raise _unexplained(seq)
        elif header["kind"] == pack.PRUNED:
            self.pruned_below = max(self.pruned_below, json.loads(body)["below"])
        elif header["kind"] == pack.PUBLISHED:
            policy = json.loads(body)
            self.policies[policy["version"]] = policy["sha256"]


def _verify_entry(seq: int, leaf: bytes, line: bytes) -> tuple[Json, bytes, int | None]:
    if not line:
        raise Unverified(f"Entry {seq} is missing.")
    try:
        encoded, salt, body, erased_by = pack.split_line(line)
        header = json.loads(encoded)
        is_in_place = header["seq"] == seq
    except (ValueError, KeyError, TypeError, RecursionError):
        raise Unverified(f"Entry {seq} cannot be read.") from None
    if not is_in_place:
        raise Unverified(
            f"Entry {seq} is missing or out of order: in its place is {_describe(line)}."
        )
    if leaf_hash(encoded) != leaf:
        raise Unverified(f"Entry {seq} was changed: its header is not the one that was signed.")
    if (salt or body) and (len(salt) != SALT_BYTES or commitment(salt, body) != header["body"]):
        raise Unverified(f"Entry {seq} was changed: its body is not the one that was signed.")
    return header, body, erased_by


def _describe(line: bytes) -> str:
    try:
        return f"a line that claims to be entry {int(json.loads(line)['seq'])}"
    except (ValueError, KeyError, TypeError, RecursionError, OverflowError):
        return "a line that is no entry"


def _unexplained(seq: int) -> Unverified:
    return Unverified(f"Entry {seq} has lost its body, and no erasure in the trail names it.")
