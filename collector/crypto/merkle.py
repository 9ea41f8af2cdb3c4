"""The Merkle tree of RFC 6962, as far as a device needs it to check that the trail only grew."""

from collections.abc import Iterator
from hashlib import sha256


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


def subtrees(start: int, end: int) -> Iterator[tuple[int, int]]:
    """The first leaf and the size of each largest whole subtree from `start` up to `end`."""
    while start < end:
        fits = 1 << (end - start).bit_length() - 1
        leaves = min(fits, start & -start or fits)
        yield start, leaves
        start += leaves


class Frontier:
    """A tree that is built from left to right, and keeps only what its root needs."""

    def __init__(self) -> None:
        self.size = 0
        self._roots: list[bytes] = []

    def add(self, subtree: bytes, leaves: int = 1) -> None:
        if len(subtree) != 32 or leaves < 1 or leaves & leaves - 1 or self.size % leaves:
            raise ValueError(f"No subtree of {leaves} leaves starts at {self.size}.")
        before = self.size // leaves
        self.size += leaves
        while before & 1:
            subtree, before = node_hash(self._roots.pop(), subtree), before >> 1
        self._roots.append(subtree)

    def root(self) -> bytes:
        root = self._roots[-1] if self._roots else sha256().digest()
        for left in reversed(self._roots[:-1]):
            root = node_hash(left, root)
        return root
