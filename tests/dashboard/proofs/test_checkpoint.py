from base64 import b64decode
from hashlib import sha256

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from dashboard.proofs.checkpoint import TreeHead, sign, verify
from dashboard.proofs.notes import BadNote, verifier_key

KEY = Ed25519PrivateKey.from_private_bytes(bytes(range(32)))
HEAD = TreeHead("log.example/a", 42, bytes(32))
VERIFIER = verifier_key(HEAD.origin, KEY.public_key())
NOTE = sign(HEAD, KEY)


def test_it_is_laid_out_as_a_signed_note():
    text, signature_line = NOTE.split("\n\n")
    dash, name, signature = signature_line.split(" ")
    key_id = sha256(b"log.example/a\n\x01" + KEY.public_key().public_bytes_raw()).digest()[:4]

    assert text == f"log.example/a\n42\n{'A' * 43}="
    assert (dash, name, signature[-1]) == ("—", "log.example/a", "\n")
    assert b64decode(signature)[:4] == key_id
    KEY.public_key().verify(b64decode(signature)[4:], f"{text}\n".encode())
    assert VERIFIER.startswith(f"log.example/a+{key_id.hex()}+A")


def test_it_verifies_beside_other_peoples_signatures():
    assert verify(NOTE, VERIFIER) == HEAD
    assert verify(NOTE.replace("\n\n", "\n\n— witness AAAAAAAA\n"), VERIFIER) == HEAD


@pytest.mark.parametrize(
    ("note", "verifier", "cause"),
    [
        (NOTE.replace("42", "41", 1), VERIFIER, "changed"),
        (NOTE.replace("AAAA", "AAAB", 1), VERIFIER, "changed"),
        (sign(HEAD, Ed25519PrivateKey.from_private_bytes(bytes(32))), VERIFIER, "not signed"),
        (NOTE.partition("—")[0], VERIFIER, "not signed"),
        (NOTE, "nonsense", "Is it whole"),
    ],
)
def test_it_refuses(note, verifier, cause):
    with pytest.raises(BadNote, match=cause):
        verify(note, verifier)
