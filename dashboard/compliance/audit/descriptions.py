"""Describe an entry for the audit log. Only the entry is read, so an erasure masks this too."""

from collections.abc import Callable, Iterator, Sequence
from string import Formatter
from typing import cast

from django.template.defaultfilters import pluralize

from collector.model import Json, Rule
from dashboard.activity.search_terms import normalize
from dashboard.compliance.audit import fields
from dashboard.compliance.audit.fields import Detail, Field, as_text
from dashboard.compliance.audit.kinds import WORDINGS, Wording
from dashboard.core.display import visible
from dashboard.core.untrusted import mapping, mappings, text
from dashboard.policies.rules import descriptions
from dashboard.policies.rules.differences import SETTINGS
from dashboard.proofs.pack import ERASED
from dashboard.trail.models import Entry

Reader = Callable[[Json], Sequence[Field]]

# For a kind that a later release wrote.
UNKNOWN = Wording("Made a change that this version cannot describe")
_NOT_FACTS = ("actor", "restates", "before", "after", "changes", "id", "sha256")
# The keys inside these objects are shown as facts too.
_NESTED = ("destination", "filters")


class Description:
    def __init__(self, entry: Entry) -> None:
        self.entry, self.body = entry, entry.read_body()
        self._wording = WORDINGS.get(entry.kind, UNKNOWN)
        self._facts = _facts_of(entry.kind, self.body)
        # A creation has no values before it, and a removal has none after it.
        self._before, self._after = self._side("before"), self._side("after")
        sentence = self._wording.sentence
        template = sentence if isinstance(sentence, str) else sentence(self.body)
        names = (name for _, name, _, _ in Formatter().parse(template) if name)
        self._in_sentence = {name: self._fill(name) for name in names}
        self.sentence = template.format_map(self._in_sentence)

    def details(self) -> Iterator[Detail]:
        """Yield what changed, and then the other facts. A policy can have thousands."""
        yield from self._differences()
        facts, is_policy = self._other_facts(), self.entry.kind.startswith("policy.")
        settings = {name: facts.pop(name) for name in SETTINGS if is_policy and name in facts}
        yield from (Detail(*field) for field in fields.fields_of(facts))
        changes = mappings(self.body, "changes")
        rules = [(mapping(each, "before"), mapping(each, "after")) for each in changes]
        # A rule that is added or deleted takes many lines, so those come last.
        for before, after in sorted(rules, key=lambda sides: not all(sides)):
            yield from _one_of_several_rules(before, after)
        if not {"before", "after"} & self.body.keys():  # The first release gave no old values.
            yield from _compared(descriptions.settings_fields, None, settings)

    def search_text(self) -> str:
        lines = [text(self.body, "actor"), self.entry.kind, self.sentence]
        for each in self.details():
            was = f"from {as_text(each.was)} to" if each.change == "changed" else each.change
            lines += [each.group, f"{each.label}: {was} {as_text(each.value)}"]
        return "\n".join(normalize(visible(line)) for line in dict.fromkeys(lines) if line)

    def _fill(self, name: str) -> str:
        if name == "actions":
            count = len(self.entry.read_header().action)
            return f"{count} action{pluralize(count)}"
        value = self._facts.get(name)
        if name == "name" and not value:
            value = _title_of(mapping(self.body, "after") or mapping(self.body, "before"))
        return as_text(fields.value_of(name, value))

    def _differences(self) -> Iterator[Detail]:
        before, after = self._before, self._after
        if self.entry.kind.startswith("rule."):
            yield from _compared(_rule_fields, before or None, after or None)
        elif self.entry.kind.startswith(("draft.", "policy.")):
            yield from _compared(descriptions.settings_fields, before, after)
        elif before is not None and after is not None:
            yield from fields.changed_facts(before, after)
        else:
            only_side = self._without_repeats(after or before or {})
            yield from (Detail(*field) for field in fields.fields_of(only_side))

    def _side(self, name: str) -> Json | None:
        value = self.body.get(name)
        if value is None or isinstance(value, dict):
            return value
        return {self._wording.field: value} if self._wording.field else None

    def _other_facts(self) -> Json:
        before, after = self._before, self._after
        known = {*_NOT_FACTS, *self._wording.omitted, *(before or ()), *(after or ())}
        if before and after:  # What did not change is not repeated.
            known |= mapping(self.body, "destination").keys()
        others = {name: each for name, each in self._facts.items() if name not in known}
        return self._without_repeats(others)

    def _without_repeats(self, facts: Json) -> Json:
        """Leave out what the sentence already says, and a name that another fact repeats."""
        new = {name: value for name, value in facts.items() if name not in self._in_sentence}
        if name := text(new, "name"):
            others = fields.fields_of(self._facts | {"name": None})
            if name in self.sentence or name in (value for _, value in others):
                del new["name"]
        return new


def _facts_of(kind: str, body: Json) -> Json:
    facts = {name: value for name, value in body.items() if name not in _NESTED}
    for name in _NESTED:
        facts = mapping(body, name) | facts
    facts |= fields.period_in_own_zone(facts)
    if kind == ERASED:
        facts["entry_numbers"] = facts.pop("entries", None)
    elif facts.get("format") == "csv" and "name" not in body:  # The first release's only CSV.
        facts["format"] = "csv-entries"
    elif kind.startswith("hold."):
        start, end = facts.pop("period", (None, None))
        covered = {"person": facts.get("person") or "everyone"}
        facts |= covered | {"from": start or "the oldest entry", "until": end or "no end"}
    return facts


def _rule_fields(logged: Json) -> Sequence[Field]:
    return descriptions.rule_fields(cast(Rule, logged))  # It was validated before it was logged.


def _title_of(rule: Json) -> str:
    return text(rule, "title") or text(rule, "name") or text(rule, "id")


def _one_of_several_rules(before: Json, after: Json) -> Iterator[Detail]:
    verb = "Changed" if before and after else "Added" if after else "Deleted"
    group = f"{verb} the rule “{_title_of(after or before)}”"
    for detail in _compared(_rule_fields, before or None, after or None):
        yield detail._replace(group=group)


def _compared(read: Reader, before: Json | None, after: Json | None) -> list[Detail]:
    """Compare two versions of a rule or of settings, with the labels of the rules' own pages."""
    try:
        old, new = (read(side) if side else [] for side in (before, after))
    except (LookupError, TypeError, AttributeError):  # An erasure has masked one of its keys.
        old, new = (fields.fields_of(side or {}) for side in (before, after))
    if before is None or after is None:
        title = _title_of(after or before or {})  # It is already in the sentence.
        return [Detail(*field) for field in new or old if field != ("Name", title)]
    # A change to a key that those pages do not show is still listed.
    return list(fields.changed_fields(old, new)) or list(fields.changed_facts(before, after))
