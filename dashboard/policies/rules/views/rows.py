"""The rows of the Rules page: the draft's rules, and those that were deleted from it."""

from dataclasses import dataclass
from functools import cached_property

from collector.model import Policy, Rule
from collector.policy.packs import PACKS
from dashboard.policies.rules import descriptions
from dashboard.policies.rules.builtin import safer_defaults
from dashboard.policies.rules.builtin.customisation import pack_of
from dashboard.policies.rules.differences import Change, by_id, changes
from dashboard.policies.rules.models import DeletedRule, DraftRule

OWN_RULES = "Your own rules"


@dataclass(frozen=True)
class Row:
    rule: Rule
    change: Change | None  # How it differs from the published rule.
    editor: str
    is_deleted: bool = False

    @property
    def pack(self) -> str:
        return pack_of(self.rule) or OWN_RULES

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
        return descriptions.customised_fields(self.rule)

    def contains(self, text: str) -> bool:
        """Every word of the text must be somewhere in the rule, in any letter case."""
        return all(word in self._text for word in text.casefold().split())

    @cached_property
    def _text(self) -> str:
        fields = descriptions.rule_fields(self.rule)
        values = (value for label, value in fields if label not in ("Enabled", "Must pass"))
        return "\n".join([self.rule["id"], self.pack, *values]).casefold()


def all_rows(published: Policy, draft: Policy) -> list[Row]:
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
    return [row for row in rows if row.contains(text)]


def by_pack(found: list[Row]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {name: [] for name in (OWN_RULES, *PACKS)}
    for row in found:
        groups[row.pack].append(row)
    return {name: group for name, group in groups.items() if group}
