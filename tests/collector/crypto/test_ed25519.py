"""Our check of a signature agrees with `cryptography`, which makes them."""

import random

import pytest
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from collector.crypto.ed25519 import ORDER, PRIME, is_signed


def signed(chance):
    key = Ed25519PrivateKey.from_private_bytes(chance.randbytes(32))
    message = chance.randbytes(chance.randrange(1, 300))
    return [message, key.sign(message), key.public_key().public_bytes_raw()]


def library_accepts(message, signature, public_key):
    try:
        Ed25519PublicKey.from_public_bytes(public_key).verify(signature, message)
    except (InvalidSignature, ValueError):
        return False
    return True


def test_it_accepts_a_signature_until_any_one_bit_changes():
    chance = random.Random(1)
    for round in range(60):
        parts = signed(chance)
        assert is_signed(*parts)
        changed = bytearray(parts[round % 3])
        changed[chance.randrange(len(changed))] ^= 1 << chance.randrange(8)
        parts[round % 3] = bytes(changed)
        assert (is_signed(*parts), library_accepts(*parts)) == (False, False)


def number(value):
    return value.to_bytes(32, "little")


FORGERIES = {
    "s plus the order": lambda s, key: (
        s[:32] + number(int.from_bytes(s[32:], "little") + ORDER),
        key,
    ),
    "zeros": lambda s, key: (bytes(64), key),
    "the neutral point": lambda s, key: (number(1) + number(0), key),
    "no signature": lambda s, key: (b"", key),
    "a longer signature": lambda s, key: (s + b"\0", key),
    "a longer key": lambda s, key: (s, key + b"\0"),
    "a key off the curve": lambda s, key: (s, number(2)),
    "a key beyond the field": lambda s, key: (s, number(PRIME + 3)),
}


@pytest.mark.parametrize("forge", FORGERIES.values(), ids=FORGERIES)
def test_it_refuses_what_is_malformed(forge):
    message, *genuine = signed(random.Random(2))
    forged = forge(*genuine)
    assert (is_signed(message, *forged), library_accepts(message, *forged)) == (False, False)
