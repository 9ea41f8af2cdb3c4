"""An old key signs its successor, so whoever holds the old one can trust the new."""

from collections.abc import Iterable
from contextlib import suppress

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from dashboard.proofs import notes

TITLE = "hookwatch key succession v1"
ROTATED = "the key was rotated"
RESTORED = "the trail was restored from a backup"
FORKED = "the operator accepted a history that differed from the last checkpoint"


def sign(successor: str, cause: str, size: int, name: str, key: Ed25519PrivateKey) -> str:
    return notes.sign(f"{TITLE}\n{successor}\n{size}\n{cause}\n", name, key)


def follow(keys: Iterable[str], successions: Iterable[str]) -> dict[str, str]:
    """Map `keys` and all of their successors to the reason why each was introduced."""
    trusted = dict.fromkeys(keys, "")
    for note in successions:
        with suppress(notes.WrongKey):
            lines, _ = notes.verify(note, trusted)
            if lines[0] == TITLE:
                trusted[lines[1]] = f"At {int(lines[2]):,} entries, {lines[3]}."
    return trusted
