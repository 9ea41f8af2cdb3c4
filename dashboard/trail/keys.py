"""The server's keys. They are files, so that the database alone is not enough to forge with."""

import os
import secrets

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.conf import settings

SIGNING_KEYS = ("trail.key", "policy.key")


def trail_key() -> Ed25519PrivateKey:
    return _load("trail.key")


def policy_key() -> Ed25519PrivateKey:
    return _load("policy.key")


def missing_signing_keys() -> list[str]:
    return [name for name in SIGNING_KEYS if not (settings.KEYS_DIR / name).exists()]


def create_missing() -> None:
    settings.KEYS_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (settings.KEYS_DIR / "session.key").exists():
        _store("session.key", secrets.token_urlsafe(48).encode())
    for name in missing_signing_keys():
        pem = Ed25519PrivateKey.generate().private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        _store(name, pem)


def _store(name: str, data: bytes) -> None:
    draft = settings.KEYS_DIR / f".{name}"
    draft.touch(mode=0o600)
    with draft.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    draft.rename(settings.KEYS_DIR / name)


def _load(name: str) -> Ed25519PrivateKey:
    key = serialization.load_pem_private_key((settings.KEYS_DIR / name).read_bytes(), None)
    if not isinstance(key, Ed25519PrivateKey):
        raise TypeError(f"{name} is not an Ed25519 key.")
    return key
