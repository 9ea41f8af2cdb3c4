"""From a draft to a signed policy: by one admin, or with the approval of a second."""

import json
from hashlib import sha256
from typing import Any

from collector.crypto import signing
from collector.policy.compatibility import first_release, older_policies
from collector.policy.compatibility.newer_policies import NO_POLICY
from collector.policy.schema import PolicyError, validate_policy
from dashboard.policies.rules import drafts
from dashboard.policies.rules.differences import as_facts, revision, settings_of
from dashboard.policies.rules.freeze.rule import freeze_in, is_on, switch_of, with_switch_of
from dashboard.policies.rules.merging import rebased
from dashboard.policies.rules.models import Proposal, PublishedPolicy
from dashboard.policies.rules.publishing.checks import findings
from dashboard.policies.rules.publishing.proposals import obstacle_to
from dashboard.trail import log
from dashboard.trail.keys import policy_key

Json = dict[str, Any]

SETTLED = "That proposal has already been approved, declined or withdrawn."


class Refused(Exception):
    """It cannot be done now. The message says why."""


def publish_draft(*, note: str, actor: str, seen: str | None = None) -> PublishedPolicy | Proposal:
    """`seen` is the revision that the admin reviewed: nothing else may go out under their name."""
    draft = drafts.draft_policy()
    if seen not in (None, revision(draft)):
        if seen == revision(
            (latest := PublishedPolicy.objects.latest()).read()
        ):  # The form was sent twice.
            return latest
        raise drafts.Conflict
    return release(draft, note=note, actor=actor)


def release(policy: Json, *, note: str, actor: str) -> PublishedPolicy | Proposal:
    """Check a policy, which is numbered to follow the latest, and publish or propose it."""
    check(policy)
    return publish_or_propose(policy, note=note, actor=actor)


def check(policy: Json) -> None:
    """This is slow, so call it before the trail is locked."""
    published = PublishedPolicy.objects.get(version=policy["version"] - 1).read()
    for finding in findings(policy, published):
        raise PolicyError(finding.field, str(finding))


def publish_or_propose(policy: Json, *, note: str, actor: str) -> PublishedPolicy | Proposal:
    """The same request, made twice, is carried out once."""
    validate_policy(policy)
    with log.writing():
        in_force = PublishedPolicy.objects.latest()
        latest = in_force.read()
        if policy == latest:
            return in_force
        if policy["version"] != latest["version"] + 1:
            raise drafts.Conflict
        # The setting is part of the policy, so switching it off takes two admins as well.
        if not latest["approval"]:
            return publish(policy, note=note, author=actor)
        if waiting := Proposal.objects.first():
            if (waiting.author, waiting.read()) == (actor, policy):
                return waiting
            raise Refused(
                f"A proposal by {waiting.author} is waiting. "
                "It must be approved, declined or withdrawn first."
            )
        document = _document(policy)
        log.log_change("policy.proposed", actor=actor, note=note, **_facts(policy, latest))
        return Proposal.objects.create(document=document, author=actor, note=note)


def approve(proposal: Proposal, *, actor: str) -> PublishedPolicy:
    if actor == proposal.author:
        raise Refused("You proposed this, so another admin must approve it.")
    with log.writing():
        if obstacle := obstacle_to(proposal):
            raise Refused(obstacle)
        _settle(proposal)
        return publish(proposal.read(), note=proposal.note, author=proposal.author, approver=actor)


def decline(proposal: Proposal, *, note: str, actor: str) -> None:
    """The draft keeps what was proposed, to be corrected or discarded."""
    with log.writing():
        _settle(proposal)
        kind = "policy.withdrawn" if actor == proposal.author else "policy.declined"
        log.log_change(kind, actor=actor, author=proposal.author, note=note)


def _settle(proposal: Proposal) -> None:
    if not Proposal.objects.filter(pk=proposal.pk).delete()[0]:
        raise Refused(SETTLED)


def publish(policy: Json, *, note: str, author: str, approver: str = "") -> PublishedPolicy:
    """Sign and store a policy. Changes in the draft that are not in it stay in the draft."""
    with log.writing():
        earlier, draft = PublishedPolicy.objects.first(), drafts.draft_policy()
        published = earlier.read() if earlier else draft
        drafts.store(_draft_after(policy, draft, published), policy)
        facts = {"note": note, "approver": approver, **_facts(policy, published)}
        log.log_change("policy.published", actor=author, **facts)
        stored = PublishedPolicy(
            version=policy["version"], author=author, approver=approver, note=note
        )
        stored.document, key = _document(policy), policy_key()
        stored.signature = signing.sign(stored.document, key)
        fallback = first_release.adapt(
            policy, earlier.for_first_release() if earlier else NO_POLICY
        )
        if fallback.policy != older_policies.marked(policy):
            stored.fallback = _compact(fallback.policy)
            stored.fallback_signature = signing.sign(stored.fallback, key)
            stored.fallback_notes = {"unknown": fallback.unknown, "retained": fallback.retained}
        stored.save(force_insert=True)
        return stored


def _draft_after(policy: Json, draft: Json, published: Json) -> Json:
    """Whatever an older draft says, publishing it later must not end or restart a freeze."""
    following, freeze = rebased(draft, published, policy).policy, freeze_in(policy)
    if is_on(freeze) or switch_of(freeze) != switch_of(freeze_in(published)):
        return with_switch_of(policy, following)
    return following


def republish(skipped: int, *, note: str, actor: str) -> None:
    """The latest policy under a later number. A device takes none below the one that it has."""
    with log.writing():
        for proposal in Proposal.objects.all():  # It is numbered to follow the latest.
            decline(proposal, note=note, actor=actor)
        latest = PublishedPolicy.objects.latest().read()
        publish(latest | {"version": latest["version"] + skipped}, note=note, author=actor)


def _document(policy: Json) -> str:
    return _compact(older_policies.marked(policy))


def _compact(policy: Json) -> str:
    return json.dumps(policy, separators=(",", ":"))


def _facts(policy: Json, earlier: Json) -> Json:
    return {
        "version": policy["version"],
        **settings_of(policy),
        "sha256": sha256(_document(policy).encode()).hexdigest(),
        **as_facts(earlier, policy),
    }
