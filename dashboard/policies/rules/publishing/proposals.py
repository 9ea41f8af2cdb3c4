"""Whether a proposal can still be approved, and what became of the last one."""

from datetime import datetime
from typing import NamedTuple

from dashboard.core.untrusted import text
from dashboard.policies.rules.freeze.rule import freeze_in, has_ended, is_on
from dashboard.policies.rules.models import Proposal, PublishedPolicy
from dashboard.trail.models import Change, moment_of

STEPS = ("policy.proposed", "policy.published", "policy.declined", "policy.withdrawn")


class Decision(NamedTuple):
    verb: str  # "approved", "declined" or "withdrawn".
    by: str
    author: str
    at: datetime
    reason: str = ""


def latest_decision() -> Decision | None:
    """From the audit log. None if another policy has been proposed or published since."""
    steps = Change.objects.filter(kind__in=STEPS).select_related("entry")
    step = steps.order_by("place", "entry").last()
    if step is None or step.kind == "policy.proposed":
        return None
    body, at = step.entry.read_body(), moment_of(step.at)
    if step.kind == "policy.published":
        approver = text(body, "approver")
        return Decision("approved", approver, step.actor, at) if approver else None
    verb = step.kind.removeprefix("policy.")
    return Decision(verb, step.actor, text(body, "author"), at, text(body, "note"))


def obstacle_to(proposal: Proposal) -> str:
    """Why it cannot be approved, or nothing. Approval would claim a freeze that never starts."""
    proposed, present = (
        freeze_in(proposal.read()),
        freeze_in(PublishedPolicy.objects.latest().read()),
    )
    if not proposed.get("enabled") or not has_ended(proposed) or is_on(present):
        return ""
    is_new = proposed["until"] != present.get("until")
    if is_new and datetime.fromisoformat(proposed["until"]) > proposal.proposed_at:
        return (
            "The code freeze's end time passed while this proposal waited, so it cannot be "
            "approved. Decline or withdraw it, and propose the freeze again."
        )
    return ""
