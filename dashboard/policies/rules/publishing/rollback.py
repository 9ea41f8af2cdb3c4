"""Publishing an earlier policy's rules again, under a new number."""

from typing import Any, NamedTuple

from collector.redaction.levels import LEVELS
from dashboard.policies.rules import drafts, publishing, summaries
from dashboard.policies.rules.differences import differs
from dashboard.policies.rules.freeze import rule
from dashboard.policies.rules.models import Proposal, PublishedPolicy
from dashboard.trail import log
from dashboard.trail.masks import ErasedSecrets

Json = dict[str, Any]


class Rollback(NamedTuple):
    replaced: PublishedPolicy
    released: PublishedPolicy | Proposal | None  # None if there was nothing to undo.
    kept: list[str]  # What was not rolled back, in sentences.


def roll_back(target: PublishedPolicy, *, actor: str, seen: int | None = None) -> Rollback:
    """`seen` is the policy that the admin took to be in force. A later one is not undone."""
    if target.is_redacted:
        raise publishing.Refused(
            f"An erasure removed text from {target}, so it cannot be restored. "
            "Edit the draft instead."
        )
    with log.writing():
        latest = PublishedPolicy.objects.latest()
        policy, kept = _restored(target.read(), latest.read())
        if not differs(latest.read(), policy):
            return Rollback(latest, None, kept)
        if seen not in (None, latest.version):
            raise drafts.Conflict
        erased = ErasedSecrets()  # A policy under a legal hold still has what was erased.
        if erased.found_in(policy) - erased.found_in(latest.read()):
            raise publishing.Refused(
                f"Restoring {target} would send erased text to devices again. "
                "Edit the draft instead."
            )
        note = f"Rollback to {target}"
        return Rollback(latest, publishing.publish_or_propose(policy, note=note, actor=actor), kept)


def _restored(earlier: Json, latest: Json) -> tuple[Json, list[str]]:
    """A rollback never captures more, weakens a safeguard, or starts or ends a freeze."""
    policy = rule.rolled_back(earlier, latest)
    policy = policy | {"version": latest["version"] + 1, "approval": latest["approval"]}
    kept = []
    if summaries.captures_more(latest, earlier):
        policy["capture"] = latest["capture"]
        kept.append(
            f"A rollback never raises capture, so it stays at “{LEVELS[latest['capture']]}”."
        )
    if (latest["on_failure"], earlier["on_failure"]) == ("block", "allow"):
        policy["on_failure"] = "block"
        kept.append("Calls are still blocked when the guard fails.")
    if earlier["approval"] != latest["approval"]:
        need = "required" if latest["approval"] else "not required"
        kept.append(f"Approval by a second admin is still {need}.")
    if rule.is_on(rule.freeze_in(policy)):
        kept.append("The code freeze stays on.")
    return policy, kept
