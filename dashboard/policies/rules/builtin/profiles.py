"""The built-in rules. Each lists, as `tuned`, the fields in which an admin's word beats ours."""

from dataclasses import dataclass
from typing import Any

from collector.policy.packs import NEED_SETTING_UP, PACKS
from dashboard.policies.rules import drafts, publishing
from dashboard.policies.rules.differences import as_facts, by_id, changes, differs, revision
from dashboard.policies.rules.models import Draft, Proposal, PublishedPolicy
from dashboard.trail import log

Json = dict[str, Any]

PACK_OF = {str(rule["id"]): pack for pack, rules in PACKS.items() for rule in rules}


@dataclass(frozen=True)
class Adoption:
    policy: PublishedPolicy | Proposal
    reset: list[str]  # The ids of the built-in rules that were not as shipped.
    renamed: dict[str, str]  # The admins' own rules that made way, by their former ids.


def pack_of(rule: Json) -> str:
    """Empty for an admin's own rule, even if a built-in one with its id has since been shipped."""
    return PACK_OF.get(rule["id"], "") if "tuned" in rule else ""


def tuned(rule: Json, before: Json, shipped: Json) -> Json:
    """A built-in rule that was edited from `before`, with its list of tuned fields up to date."""
    edited = {name for name in rule | before if rule.get(name) != before.get(name)}
    fields = {*before["tuned"], *rule.get("tuned", ()), *edited} - {"tuned", "id"}
    return rule | {"tuned": sorted(name for name in fields if rule.get(name) != shipped.get(name))}


def upgraded(policy: Json, shipped: dict[str, Json]) -> tuple[Json, dict[str, str]]:
    """The policy with this version's built-in rules and the admins' edits, and who made way."""
    present = by_id(policy)
    built_in = []
    for slug, rule in shipped.items():
        edits = present.get(slug, {})
        fields = edits.get("tuned", [])
        rule = {name: value for name, value in rule.items() if name not in fields}
        built_in.append(rule | {name: edits[name] for name in fields if name in edits})
        built_in[-1]["tuned"] = fields

    own = [rule for rule in policy["rules"] if "tuned" not in rule]
    # A rule that we no longer ship goes, unless an admin has made something of it.
    retired = (rule for rule in policy["rules"] if rule.get("tuned") and rule["id"] not in shipped)
    own += ({name: rule[name] for name in rule if name != "tuned"} for rule in retired)
    namesakes = [rule["id"] for rule in own if rule["id"] in shipped]
    renamed = dict(zip(namesakes, drafts.free_ids(namesakes, {*present, *shipped}), strict=True))
    own = [rule | {"id": renamed.get(rule["id"], rule["id"])} for rule in own]
    return policy | {"rules": built_in + own}, renamed


def is_behind(policy: Json) -> bool:
    return bool(changes(policy, upgraded(policy, drafts.shipped_rules(policy["profile"]))[0]))


def upgrade_draft(*, actor: str) -> None:
    with log.writing():
        draft = drafts.draft_policy()
        policy, _ = upgraded(draft, drafts.shipped_rules(draft["profile"]))
        if changed := changes(draft, policy):
            drafts.store(policy, PublishedPolicy.objects.latest().read())
            log.log_change(
                "draft.upgraded", actor=actor, rules=list(changed), **as_facts(draft, policy)
            )
        Draft.objects.update(offered=revision(drafts.shipped_rules()))


def choose_profile(name: str, *, actor: str) -> None:
    """Change the draft's profile. A rule that an admin switched on or off stays so."""
    with log.writing():
        base = {"profile": drafts.draft_policy()["profile"]}
        drafts.change_settings({"profile": name}, base=base, actor=actor)
        draft = drafts.draft_policy()
        policy, _ = upgraded(draft, drafts.shipped_rules(name))
        if changes(draft, policy):
            drafts.replace_draft(policy, source=f"the {name.title()} profile", actor=actor)


def offer_upgrade(*, actor: str) -> None:
    """Once for each version of the built-in rules, so that an admin can discard it."""
    if Draft.objects.get().offered != revision(drafts.shipped_rules()):
        upgrade_draft(actor=actor)


def start(*, actor: str) -> None:
    """Publish a new server's first policy."""
    policy = drafts.draft_policy() | {"rules": drafts.PROFILES["lite"]()}
    publishing.publish(policy, note="The Lite profile", author=actor)
    Draft.objects.update(offered=revision(drafts.shipped_rules()))


def use_profile(name: str, *, actor: str) -> Adoption:
    """Publish the built-in rules as shipped. All else, and what had to be set up, stays."""
    published, draft = PublishedPolicy.objects.latest().read(), drafts.draft_policy()
    offered, _ = upgraded(published, drafts.shipped_rules(published["profile"]))
    if differs(published, draft) and differs(offered, draft):
        raise drafts.Conflict
    shipped = drafts.shipped_rules(name)
    ready_made = shipped.keys() - NEED_SETTING_UP
    reset = [r["id"] for r in published["rules"] if r.get("tuned") and r["id"] in ready_made]
    kept = [rule for rule in published["rules"] if rule["id"] not in reset]
    start = published | {"rules": kept, "profile": name, "version": draft["version"]}
    policy, renamed = upgraded(start, shipped)
    note = f"The {name.title()} profile"
    return Adoption(publishing.release(policy, note=note, actor=actor), reset, renamed)
