from base64 import b64decode, b64encode

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from collector.crypto.signing import BadEnvelope, envelope, open_envelope, public_key_text, sign

KEY = Ed25519PrivateKey.from_private_bytes(bytes(32))
PINNED = public_key_text(KEY)
DOCUMENT = '{"version": 7, "title": "é"}'
SEALED = envelope(DOCUMENT, sign(DOCUMENT, KEY))


def test_it_opens_what_the_pinned_key_signed():
    assert open_envelope(SEALED, PINNED) == {"version": 7, "title": "é"}


def test_it_refuses_a_change_to_any_character_of_the_document():
    for at, character in enumerate(DOCUMENT):
        changed = DOCUMENT[:at] + chr(ord(character) ^ 1) + DOCUMENT[at + 1 :]
        with pytest.raises(BadEnvelope, match="not signed"):
            open_envelope(SEALED | {"document": changed}, PINNED)


def test_it_refuses_a_change_to_any_byte_of_the_signature():
    for at in range(64):
        signature = bytearray(b64decode(SEALED["signature"]))
        signature[at] ^= 1
        with pytest.raises(BadEnvelope, match="not signed"):
            open_envelope(SEALED | {"signature": b64encode(signature).decode()}, PINNED)


@pytest.mark.parametrize(
    "signature",
    [
        pytest.param(
            sign(DOCUMENT, Ed25519PrivateKey.from_private_bytes(b"1" * 32)), id="other key"
        ),
        pytest.param(b64encode(KEY.sign(DOCUMENT.encode())).decode(), id="other purpose"),
        pytest.param("!" + SEALED["signature"], id="not base64"),
        *("", "é", None, 7),
    ],
)
def test_it_refuses_any_other_signature(signature):
    with pytest.raises(BadEnvelope, match="not signed"):
        open_envelope(SEALED | {"signature": signature}, PINNED)


@pytest.mark.parametrize("document", [DOCUMENT + " ", "\ud800", None, {"version": 7}], ids=ascii)
def test_it_refuses_any_other_document(document):
    with pytest.raises(BadEnvelope, match="not signed"):
        open_envelope(SEALED | {"document": document}, PINNED)


@pytest.mark.parametrize("pinned", ["", PINNED[4:]])
def test_it_trusts_nothing_if_the_pinned_key_is_damaged(pinned):
    with pytest.raises(BadEnvelope, match="not signed"):
        open_envelope(SEALED, pinned)


@pytest.mark.parametrize("received", [SEALED | {"v": 2}, {}, [], "text", None])
def test_it_refuses_a_format_that_it_does_not_know(received):
    with pytest.raises(BadEnvelope, match="format"):
        open_envelope(received, PINNED)


def test_it_refuses_signed_text_that_is_not_json():
    with pytest.raises(BadEnvelope, match="not JSON"):
        open_envelope(envelope("{", sign("{", KEY)), PINNED)
