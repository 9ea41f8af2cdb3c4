"""The Merkle tree of RFC 6962, kept as tiles of 256 hashes.

Level 0 holds leaf hashes. Each full tile gives its root to the level above. The tiles that are
not yet full are therefore all that is needed to append, and to work out the tree's root.
"""

from collections.abc import Sequence
from hashlib import sha256

from collector.crypto.merkle import node_hash

HASH_BYTES = 32
TILE_WIDTH = 256


def leaf_hash(data: bytes) -> bytes:
    return sha256(b"\x00" + data).digest()


def root(hashes: Sequence[bytes]) -> bytes:
    """The root over `hashes`, split at the largest power of two below their number."""
    if not hashes:
        return sha256().digest()
    if len(hashes) == 1:
        return hashes[0]
    split = 1 << ((len(hashes) - 1).bit_length() - 1)
    return node_hash(root(hashes[:split]), root(hashes[split:]))


def split_tile(tile: bytes) -> list[bytes]:
    return [tile[start : start + HASH_BYTES] for start in range(0, len(tile), HASH_BYTES)]


def place_of(start: int, leaves: int) -> tuple[int, int, slice]:
    """The level and index of the tile whose hashes make up a whole subtree, and their bytes."""
    level = (leaves.bit_length() - 1) // 8
    index, first = divmod(start >> 8 * level, TILE_WIDTH)
    return level, index, slice(first * HASH_BYTES, (first + (leaves >> 8 * level)) * HASH_BYTES)
