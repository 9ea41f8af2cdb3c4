"""The server's keys. They are files, so access to the database is not enough to sign anything."""

import json
import secrets
from contextlib import suppress

from cryptography.fernet import Fernet
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.apps import apps
from django.conf import settings

from dashboard.core.files import Drafts

TRAIL, POLICY, SESSION, SEALING = "trail.key", "policy.key", "session.key", "sealing.key"
EARLIER = "earlier"  # The trail's former public keys, newest first.
NAMES = (TRAIL, POLICY, SESSION, SEALING, EARLIER)
_LAST_SIGNED = "checkpoint"
_STAGED_VERSION = 1


def trail_key() -> Ed25519PrivateKey:
    return _load(TRAIL)


def policy_key() -> Ed25519PrivateKey:
    return _load(POLICY)


def seal(secret: str) -> str:
    """Encrypt a secret that the database must hold and the server must be able to read."""
    return Fernet(read(SEALING)).encrypt(secret.encode()).decode()


def unseal(sealed: str) -> str:
    return Fernet(read(SEALING)).decrypt(sealed).decode()


def last_signed() -> str:
    return read(_LAST_SIGNED).decode() if _exists(_LAST_SIGNED) else ""


def remember_signed(note: str) -> None:
    store(_LAST_SIGNED, note.encode())


def earlier() -> list[str]:
    return read(EARLIER).decode().split()


def remember_earlier(verifier: str) -> None:
    store(EARLIER, "\n".join([verifier, *earlier()]).encode())


def new_origin() -> str:
    return f"hookwatch/{secrets.token_hex(8)}"


def new_signing_key() -> Ed25519PrivateKey:
    return Ed25519PrivateKey.generate()


def missing_signing_keys() -> list[str]:
    return [name for name in (TRAIL, POLICY) if not _exists(name)]


def create_missing() -> None:
    if not _exists(SESSION):
        store(SESSION, secrets.token_urlsafe(48).encode())
    if not _exists(SEALING):
        store(SEALING, Fernet.generate_key())
    if not _exists(EARLIER):
        store(EARLIER, b"")
    for name in missing_signing_keys():
        store(name, _pem(new_signing_key()))


def stage(name: str, key: Ed25519PrivateKey, succession: str) -> None:
    """Store the key that takes over at the instant when the note `succession` is committed.

    A file and a row cannot be committed together. So the row alone decides which key is in use,
    and a crash before or after it leaves a key that everyone can follow. Hold the trail's lock.
    """
    staged = {"v": _STAGED_VERSION, "key": _pem(key).decode(), "succession": succession}
    store(_staged(name), json.dumps(staged).encode())


def has_staged() -> bool:
    return any(_exists(_staged(name)) for name in (TRAIL, POLICY))


def settle_staged() -> None:
    """Put each staged key in its place, or discard it if its rotation was never committed.

    Hold the trail's lock, so that no rotation is under way.
    """
    for name in (TRAIL, POLICY):
        if key := _committed_successor(name):
            store(name, key)
        remove(_staged(name))


def _staged(name: str) -> str:
    return f"{name}.next"


def _committed_successor(name: str) -> bytes | None:
    with suppress(FileNotFoundError):
        staged = json.loads((settings.KEYS_DIR / _staged(name)).read_bytes())
        # Not imported, because logging loads this module before any model can be.
        successions = apps.get_model("trail", "Succession").objects
        if successions.filter(note=staged["succession"]).exists():
            return str(staged["key"]).encode()
    return None


def _pem(key: Ed25519PrivateKey) -> bytes:
    plain = serialization.NoEncryption()
    return key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, plain)


def store(name: str, data: bytes) -> None:
    settings.KEYS_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    with Drafts(settings.KEYS_DIR / name) as drafts:
        drafts.open().write(data)


def read(name: str) -> bytes:
    return _committed_successor(name) or (settings.KEYS_DIR / name).read_bytes()


def remove(name: str) -> None:
    (settings.KEYS_DIR / name).unlink(missing_ok=True)


def _exists(name: str) -> bool:
    return (settings.KEYS_DIR / name).exists()


def _load(name: str) -> Ed25519PrivateKey:
    key = serialization.load_pem_private_key(read(name), None)
    if not isinstance(key, Ed25519PrivateKey):
        raise TypeError(f"{name} is not an Ed25519 key.")
    return key
