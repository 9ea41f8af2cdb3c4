"""An entry's header: the bytes that are a leaf of the tree. See docs/trail.md."""

import json
from dataclasses import dataclass
from hashlib import sha256
from typing import Self

SALT_BYTES = 32

_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"))


def commitment(salt: bytes, body: bytes) -> str:
    """Salted, because a short command could otherwise be guessed from its hash."""
    return sha256(salt + body).hexdigest()


@dataclass(kw_only=True)
class Header:
    v: int = 1
    seq: int
    at: int
    kind: str
    body: str
    subject: str
    device: str
    action: list[str]
    rules: list[str]
    severity: str
    verdict: str

    def encode(self) -> bytes:
        """Equal to RFC 8785's canonical form, given that all text is printable ASCII."""
        text = _CANONICAL.encode(vars(self))
        if "\\" in text or not text.isprintable():
            raise ValueError("A header holds only plain, printable ASCII.")
        return text.encode()

    @classmethod
    def decode(cls, data: bytes) -> Self:
        return cls(**json.loads(data))
