"""Signed statements of the tree's size and root, as in C2SP's tlog-checkpoint and signed-note."""

from base64 import b64decode, b64encode
from dataclasses import dataclass
from hashlib import sha256

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

_ED25519 = b"\x01"


class BadCheckpoint(ValueError):
    pass


@dataclass(frozen=True)
class TreeHead:
    origin: str
    size: int
    root: bytes


def _key_id(name: str, key: Ed25519PublicKey) -> bytes:
    return sha256(name.encode() + b"\n" + _ED25519 + key.public_bytes_raw()).digest()[:4]


def verifier_key(name: str, key: Ed25519PublicKey) -> str:
    encoded = b64encode(_ED25519 + key.public_bytes_raw()).decode()
    return f"{name}+{_key_id(name, key).hex()}+{encoded}"


def sign(head: TreeHead, key: Ed25519PrivateKey) -> str:
    text = f"{head.origin}\n{head.size}\n{b64encode(head.root).decode()}\n"
    signature = _key_id(head.origin, key.public_key()) + key.sign(text.encode())
    return f"{text}\n— {head.origin} {b64encode(signature).decode()}\n"


def verify(note: str, verifier: str) -> TreeHead:
    """What `note` states, if the key in `verifier` signed it."""
    try:
        name, _, encoded = verifier.split("+", 2)
        key = Ed25519PublicKey.from_public_bytes(b64decode(encoded).removeprefix(_ED25519))
        text, _, lines = note.rpartition("\n\n")
        for line in lines.splitlines():
            signer, _, encoded = line.rpartition(" ")
            signature = b64decode(encoded)
            if signer == f"— {name}" and signature.startswith(_key_id(name, key)):
                key.verify(signature[4:], f"{text}\n".encode())
                origin, size, root = text.split("\n")[:3]
                return TreeHead(origin, int(size), b64decode(root))
    except InvalidSignature:
        raise BadCheckpoint("The checkpoint was changed after it was signed.") from None
    except ValueError:
        raise BadCheckpoint("The checkpoint or the key is malformed.") from None
    raise BadCheckpoint("The checkpoint is not signed by this key.")
