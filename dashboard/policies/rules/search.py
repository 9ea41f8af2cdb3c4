"""The rows of the Rules page: the draft's rules, and those that were deleted from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from collector.policy.packs import PACKS
from dashboard.policies.rules import descriptions
from dashboard.policies.rules.builtin import profiles, safer_defaults
from dashboard.policies.rules.differences import Change, by_id, changes
from dashboard.policies.rules.freeze.rule import FREEZE, SWITCH
from dashboard.policies.rules.models import DeletedRule, DraftRule

Json = dict[str, Any]

OWN_RULES = "Your own rules"
FIELD_NAMES = {
    "title": "name",
    "when": "conditions",
    "unless": "exclusions",
    "safer": "safer way",
    "monitor": "monitor mode",
    "deny": "permission rules",
    "task": "settings",
    "context": "text",
}


@dataclass(frozen=True)
class Row:
    rule: Json
    change: Change | None  # From the published policy.
    editor: str
    is_deleted: bool = False

    @property
    def pack(self) -> str:
        return profiles.pack_of(self.rule) or OWN_RULES

    @cached_property
    def conditions(self) -> list[str]:
        return descriptions.conditions(self.rule)

    @property
    def reason(self) -> str:
        return descriptions.reason_of(self.rule)

    @property
    def limits(self) -> list[str]:
        return descriptions.limits(self.rule)

    @property
    def state(self) -> str:
        return "deleted" if self.is_deleted else descriptions.state_of(self.rule)

    @property
    def customised(self) -> list[str]:
        return customised_fields(self.rule)

    def has(self, text: str) -> bool:
        """Every word of the text must be somewhere in the rule, in any letter case."""
        return all(word in self._text for word in text.casefold().split())

    @cached_property
    def _text(self) -> str:
        fields = descriptions.rule_fields(self.rule)
        values = (value for label, value in fields if label not in ("Enabled", "Must pass"))
        return "\n".join([self.rule["id"], self.pack, *values]).casefold()


def customised_fields(rule: Json) -> list[str]:
    """In words. Starting a freeze does not count as customising its rule."""
    keys = (key for key in rule.get("tuned", ()) if rule["id"] != FREEZE or key not in SWITCH)
    return [FIELD_NAMES.get(key, key) for key in keys]


def rows(published: Json, draft: Json) -> list[Row]:
    changed, drafted = changes(published, draft), by_id(draft)
    editors = dict(DraftRule.objects.values_list("slug", "edited_by"))
    deleted = {slug: rule for slug, rule in by_id(published).items() if slug not in drafted}
    for kept in DeletedRule.objects.exclude(slug__in=DraftRule.objects.values("slug")):
        deleted[kept.slug], editors[kept.slug] = kept.definition, kept.deleted_by
    return [
        Row(rule, changed.get(slug), editors.get(slug, ""), is_deleted=slug in deleted)
        for slug, rule in (drafted | deleted).items()
    ]


def search(rows: list[Row], text: str, show: str) -> list[Row]:
    match show:
        case "on" | "off":
            rows = [row for row in rows if (row.state == "on") == (show == "on")]
        case "changed":
            rows = [row for row in rows if row.change]
        case "safer":
            waiting = safer_defaults.waiting()
            slugs = {*waiting.off, *waiting.unnamed} if waiting else set()
            rows = [row for row in rows if row.rule["id"] in slugs]
    return [row for row in rows if row.has(text)]


def by_pack(found: list[Row]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {name: [] for name in (OWN_RULES, *PACKS)}
    for row in found:
        groups[row.pack].append(row)
    return {name: group for name, group in groups.items() if group}
