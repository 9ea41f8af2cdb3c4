"""The key that signs policies and grants. Devices pin it, and follow it to its successors."""

import json
from typing import Any

from collector.crypto import signing
from dashboard.devices.models import Device
from dashboard.policies.rules.models import PublishedPolicy
from dashboard.trail import keys
from dashboard.trail.models import Succession
from dashboard.trail.signing import rotating, successions


def envelope(document: str, signature: str) -> dict[str, Any]:
    """One that any device can open, whichever of our keys it has pinned."""
    chain = list(map(json.loads, successions(Succession.Of.POLICY)))
    return signing.envelope(document, signature) | ({"successions": chain} if chain else {})


def policy_envelope(policy: PublishedPolicy) -> dict[str, Any]:
    """One that every release can enforce. `signing.open_policy` reads it."""
    if not policy.fallback:
        return envelope(policy.document, policy.signature)
    published = signing.envelope(policy.document, policy.signature)
    return envelope(policy.fallback, policy.fallback_signature) | {"published": published}


def rotate_policy_key(*, actor: str) -> None:
    new = keys.new_signing_key()
    with rotating(keys.POLICY, new, actor=actor) as record:
        old, successor = keys.policy_key(), json.dumps(signing.public_key_text(new))
        note = signing.envelope(successor, signing.sign(successor, old, signing.SUCCESSOR))
        record.predecessor, record.note = signing.public_key_text(old), json.dumps(note)

        def signed_again(document: str, signature: str) -> str:
            """A document that was tampered with does not get a good signature this way."""
            is_genuine = signature == signing.sign(document, old)
            return signing.sign(document, new) if is_genuine else signature

        latest = PublishedPolicy.objects.latest()
        latest.signature = signed_again(latest.document, latest.signature)
        latest.fallback_signature = signed_again(latest.fallback, latest.fallback_signature)
        latest.save(update_fields=["signature", "fallback_signature"])
        Device.objects.filter(revoked_at=None).wake()
