"""The hashes that tie a pack's entries to its checkpoint."""

from collections.abc import Iterable
from typing import IO

from dashboard.trail.tree import Tree


class Proof:
    """Covers the whole tree from left to right. It also proves the root at each size in `cuts`."""

    def __init__(self, file: IO[bytes], cuts: Iterable[int]) -> None:
        self.file, self.tree, self.size = file, Tree(), 0
        self.cuts = sorted(cuts, reverse=True)

    def entry(self, seq: int) -> None:
        if seq > self.size:
            self.skip_to(seq)
        self.file.write(f"entry {seq} 1 {self.tree.subtree(seq).hex()}\n".encode())
        self.size = seq + 1

    def skip_to(self, end: int) -> None:
        while self.size < end:
            stop = self.cuts.pop() if self.cuts and self.cuts[-1] < end else end
            for start, leaves, subtree in self.tree.cover(self.size, stop):
                self.file.write(f"subtree {start} {leaves} {subtree.hex()}\n".encode())
            self.size = max(self.size, stop)
