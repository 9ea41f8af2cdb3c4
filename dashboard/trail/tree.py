"""The Merkle tree in the database."""

from collections.abc import Iterator
from functools import lru_cache

from collector.crypto.merkle import Frontier, subtrees
from dashboard.proofs import merkle
from dashboard.proofs.checkpoint import TreeHead
from dashboard.trail import bulk
from dashboard.trail.models import Tile

_FULL_TILE_BYTES = merkle.TILE_WIDTH * merkle.HASH_BYTES


def grow(size: int, hashes: list[bytes], level: int = 0) -> None:
    """Add `hashes` to a level that holds `size` of them. The caller has locked the head."""
    first, width = divmod(size, merkle.TILE_WIDTH)
    data = (tile(level, first) if width else b"") + b"".join(hashes)
    pieces = [data[at : at + _FULL_TILE_BYTES] for at in range(0, len(data), _FULL_TILE_BYTES)]
    bulk.save(
        [Tile(level=level, index=first + n, hashes=piece) for n, piece in enumerate(pieces)],
        replacing=True,
    )
    if full := [piece for piece in pieces if len(piece) == _FULL_TILE_BYTES]:
        grow(first, [merkle.root(merkle.split_tile(piece)) for piece in full], level + 1)


def tile(level: int, index: int) -> bytes:
    """A tile that was deleted or cut short reads as empty, which makes every root wrong."""
    found = Tile.objects.filter(level=level, index=index).values_list("hashes", flat=True)
    hashes = b"".join(found)
    return b"" if len(hashes) % merkle.HASH_BYTES else hashes


class Tree:
    """Reads the hashes of entries that were committed before this object was created."""

    def __init__(self) -> None:
        self._tile = lru_cache(16)(tile)

    def subtree(self, start: int, leaves: int = 1) -> bytes:
        level, index, part = merkle.place_of(start, leaves)
        return merkle.root(merkle.split_tile(self._tile(level, index)[part]))

    def cover(self, start: int, end: int) -> Iterator[tuple[int, int, bytes]]:
        """The start, size and hash of each of the fewest subtrees that make up that stretch."""
        return ((*each, self.subtree(*each)) for each in subtrees(start, end))

    def root(self, size: int) -> bytes:
        frontier = Frontier()
        for _, leaves, subtree in self.cover(0, size):
            frontier.add(subtree, leaves)
        return frontier.root()

    def extends(self, earlier: TreeHead, size: int) -> bool:
        return earlier.size <= size and self.root(earlier.size) == earlier.root
