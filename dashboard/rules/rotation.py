"""The key that signs policies and grants. Devices pin it, and follow it to its successors."""

import json
from typing import Any

from collector.policy import signing
from dashboard.devices.models import Device
from dashboard.devices.news import tell
from dashboard.rules.models import Policy
from dashboard.trail import keys, log
from dashboard.trail.models import Succession
from dashboard.trail.signing import successions


def envelope(document: str, signature: str) -> dict[str, Any]:
    """One that any device can open, whichever of our keys it has pinned."""
    chain = list(map(json.loads, successions(Succession.Of.POLICY)))
    return signing.envelope(document, signature) | ({"successions": chain} if chain else {})


def rotate_policy_key(*, actor: str) -> None:
    old, new = keys.policy_key(), keys.new_signing_key()
    pinned, successor = signing.public_key_text(old), json.dumps(signing.public_key_text(new))
    note = signing.envelope(successor, signing.sign(successor, old, signing.SUCCESSOR))
    try:
        with log.writing():
            Succession.objects.create(
                of=Succession.Of.POLICY, predecessor=pinned, note=json.dumps(note)
            )
            latest = Policy.objects.latest()
            if latest.signature == signing.sign(latest.document, old):  # Else it was tampered with.
                latest.signature = signing.sign(latest.document, new)
                latest.save(update_fields=["signature"])
            tell(Device.objects.filter(revoked_at=None))
            log.log_change("key.rotated", actor=actor, of=Succession.Of.POLICY)
            keys.store_signing_key(keys.POLICY, new)
    except Exception:
        keys.store_signing_key(keys.POLICY, old)
        raise
