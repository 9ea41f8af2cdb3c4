"""The Merkle tree in the database, and its signed checkpoints."""

from django.db import transaction

from dashboard.proofs import checkpoint, merkle
from dashboard.trail.keys import trail_key
from dashboard.trail.models import Checkpoint, Head, Tile

_FULL_TILE_BYTES = merkle.TILE_WIDTH * merkle.HASH_BYTES


def grow(size: int, hashes: list[bytes], level: int = 0) -> None:
    """Add `hashes` to a level that holds `size` of them. The caller has locked the head."""
    first, width = divmod(size, merkle.TILE_WIDTH)
    data = (_tile(level, first) if width else b"") + b"".join(hashes)
    pieces = [data[at : at + _FULL_TILE_BYTES] for at in range(0, len(data), _FULL_TILE_BYTES)]
    Tile.objects.bulk_create(
        [Tile(level=level, index=first + n, hashes=piece) for n, piece in enumerate(pieces)],
        update_conflicts=True,
        unique_fields=["level", "index"],
        update_fields=["hashes"],
    )
    if full := [piece for piece in pieces if len(piece) == _FULL_TILE_BYTES]:
        grow(first, [merkle.root(merkle.split_tile(piece)) for piece in full], level + 1)


def _tile(level: int, index: int) -> bytes:
    return bytes(Tile.objects.get(level=level, index=index).hashes)


def sign_checkpoint() -> Checkpoint:
    """The checkpoint of the trail as it stands."""
    # Durable: a signature over entries that are then rolled back would fork the log.
    with transaction.atomic(durable=True):
        head = Head.objects.select_for_update().get()
        if signed := Checkpoint.objects.filter(size=head.size).first():
            return signed
        root = merkle.root_of_open_tiles([_tile(*place) for place in merkle.open_tiles(head.size)])
        note = checkpoint.sign(checkpoint.TreeHead(head.origin, head.size, root), trail_key())
        return Checkpoint.objects.create(size=head.size, note=note)


def verifier_key() -> str:
    return checkpoint.verifier_key(Head.objects.get().origin, trail_key().public_key())
