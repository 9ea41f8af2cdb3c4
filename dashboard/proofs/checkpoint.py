"""Signed statements of the tree's size and root, as in C2SP's tlog-checkpoint."""

from base64 import b64decode, b64encode
from dataclasses import dataclass

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from dashboard.proofs import notes
from dashboard.proofs.merkle import HASH_BYTES


@dataclass(frozen=True)
class TreeHead:
    origin: str
    size: int
    root: bytes


def sign(head: TreeHead, key: Ed25519PrivateKey) -> str:
    text = f"{head.origin}\n{head.size}\n{b64encode(head.root).decode()}\n"
    return notes.sign(text, head.origin, key)


def read(note: str) -> TreeHead:
    """Parse `note` without checking its signature. Pasting may have changed its whitespace."""
    try:
        origin, size, root = note.lstrip("\ufeff").split()[:3]
        head = TreeHead(origin, int(size), b64decode(root, validate=True))
        if 0 <= head.size < 2**53 and len(head.root) == HASH_BYTES:
            return head
    except ValueError:
        pass
    raise notes.BadNote("It is not a checkpoint, which starts with a name, a size and a hash.")


def verify(note: str, *verifiers: str) -> TreeHead:
    """Parse `note`. Raises `BadNote` unless one of the keys signed it."""
    lines, _ = notes.verify(note, verifiers)
    return read("\n".join(lines))
