"""Give devices checkpoints to keep, and listen when one of them disagrees with the trail."""

from typing import Any

from dashboard.activity.models import Severity
from dashboard.alerts.raising import report_failure
from dashboard.proofs import checkpoint, notes
from dashboard.trail import log, signing
from dashboard.trail.models import Checkpoint
from dashboard.trail.tree import Tree


def witnessed(held: str) -> dict[str, Any]:
    """The latest checkpoint, with the proof that it extends the one that the device holds."""
    if not (latest := Checkpoint.objects.last()):
        return {}
    try:
        name = checkpoint.read(held).origin  # Whoever rewrites the trail can also rename it.
        ours = (notes.read_key(each)[1] for each in signing.verifier_keys())
        earlier = checkpoint.verify(held, *(notes.verifier_key(name, key) for key in ours))
    except (notes.BadNote, UnicodeError):  # It has none yet, or one that we never signed.
        return {"checkpoint": latest.note}
    tree = Tree()
    if not tree.extends(earlier, log.size()):
        report_failure(
            "The trail's history has changed",
            f"A device holds a checkpoint of {earlier.size:,} entries, which this server signed. "
            "The trail disagrees with it: it was rewritten, or restored from an older backup.",
            Severity.CRITICAL,
        )
        return {"checkpoint": latest.note}
    if earlier.size > latest.size:
        return {}
    subtrees = (*tree.cover(0, earlier.size), *tree.cover(earlier.size, latest.size))
    return {"checkpoint": latest.note, "proof": [subtree.hex() for *_, subtree in subtrees]}
