"""The Merkle tree of RFC 6962, kept as tiles of 256 hashes.

Level 0 holds leaf hashes. Each full tile gives its root to the level above. The tiles that are
not yet full are therefore all that is needed to append, and to work out the tree's root.
"""

from collections.abc import Sequence
from hashlib import sha256

HASH_BYTES = 32
TILE_WIDTH = 256


def leaf_hash(data: bytes) -> bytes:
    return sha256(b"\x00" + data).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


def root(hashes: Sequence[bytes]) -> bytes:
    """The root over `hashes`, split at the largest power of two below their number."""
    if not hashes:
        return sha256().digest()
    if len(hashes) == 1:
        return hashes[0]
    split = 1 << (len(hashes) - 1).bit_length() - 1
    return node_hash(root(hashes[:split]), root(hashes[split:]))


def split_tile(tile: bytes) -> list[bytes]:
    return [tile[start : start + HASH_BYTES] for start in range(0, len(tile), HASH_BYTES)]


def open_tiles(size: int) -> list[tuple[int, int]]:
    """The level and index of each tile that is partly filled in a tree of `size`, lowest first."""
    places = []
    level = 0
    while size:
        size, width = divmod(size, TILE_WIDTH)
        if width:
            places.append((level, size))
        level += 1
    return places


def root_of_open_tiles(tiles: Sequence[bytes]) -> bytes:
    """The tree's root. What lies below a tile hangs to its right, as one last, smaller subtree."""
    below: list[bytes] = []
    for tile in tiles:
        below = [root(split_tile(tile) + below)]
    return root(below)
