"""The form of a rule that the guard matches."""

from collections.abc import Callable
from typing import Any

from django import forms

from collector.effects.operations import OPERATIONS
from collector.policy.descriptions import LOOPS
from collector.policy.schema import PolicyError
from dashboard.policies.rules.forms import conditions
from dashboard.policies.rules.forms.base import Makers, TimedRuleForm
from dashboard.policies.rules.forms.conditions import lines
from dashboard.policies.rules.forms.fields import CodeField, TicksField, names
from dashboard.policies.rules.publishing.checks import slow_regexes

Json = dict[str, Any]

ACTIONS = {
    "block": "Block it",
    "ask": "Ask the developer first",
    "flag": "Allow it, and flag it in the feed",
}
CONDITIONS = (
    "pattern",
    "kind",
    "access",
    "in_files",
    "operations",
    "in_production",
    "loops",
    "times",
)
EXCLUSIONS = ("unless_runs", "unless_paths", "unless_hosts", "unless_branches")
BREAK = " ⏎ "  # Stands for a line break inside an example, as it does in the feed.


def _sentences(words: dict[str, str]) -> dict[str, str]:
    return {key: text[0].upper() + text[1:] for key, text in words.items()}


class GuardForm(TimedRuleForm):
    """Conditions that are too rich for it, as a built-in rule's are, are kept as they are."""

    blames = {
        **dict.fromkeys(("when", "regex", "contains", "names", "program", "words"), "pattern"),
        **dict.fromkeys(("paths", "hosts"), "pattern"),
    }

    kind = forms.ChoiceField(label="When", choices=conditions.KINDS.items(), initial="run")
    pattern = CodeField(rows=3, help_text="One per line. The rule matches if any of them does.")
    access = TicksField(
        conditions.ACCESS, label="Kinds of access", initial=["read", "write", "delete"]
    )
    in_files = CodeField(label="Only in these files", placeholder="*.py", help_text="Optional.")
    operations = TicksField(_sentences(OPERATIONS), label="Operations")
    in_production = forms.BooleanField(label="Only where it names production", required=False)
    loops = TicksField(_sentences(LOOPS), label="In one turn", initial=list(LOOPS))
    times = forms.IntegerField(label="This many times", min_value=2, initial=4, required=False)
    action = forms.ChoiceField(label="Action", choices=ACTIONS.items(), initial="block")
    monitor = forms.BooleanField(
        label="Monitor mode: only record what it would have done", required=False
    )
    unless_runs = CodeField(label="These commands", placeholder="terraform destroy -target")
    unless_paths = CodeField(label="These files", placeholder=".env.test")
    unless_hosts = CodeField(label="These hosts or databases", placeholder="*.sandbox.example")
    unless_branches = CodeField(label="Pushes to these branches", placeholder="next")
    deny = forms.BooleanField(label="Also write it into permissions.deny", required=False)
    deny_entries = CodeField(
        label="Entries",
        placeholder="Read(./.env)",
        help_text="One per line. Leave it empty to have them made from the conditions.",
    )
    must_match = CodeField(rows=3, help_text="One per line.")
    must_pass = CodeField(rows=3, help_text="A failing example stops publication.")
    trial = CodeField(label="Try a call", placeholder="git push --force")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.rule and "kind" not in self.initial:
            for name in CONDITIONS:
                del self.fields[name]

    @property
    def has_exclusions(self) -> bool:
        return any(self[name].value() for name in EXCLUSIONS)

    def typed(self, rule: Json) -> Json:
        unless, examples = rule.get("unless", {}), rule.get("examples", {})
        listed = {
            **{f"unless_{kind}": items for kind, items in unless.items()},
            "unless_runs": map(conditions.line_of, unless.get("runs", ())),
            "deny_entries": rule["deny"] if isinstance(rule.get("deny"), list) else (),
            **{
                f"must_{side}": (text.replace("\n", BREAK) for text in texts)
                for side, texts in examples.items()
            },
        }
        # Apart from a loop's count, a built-in rule's conditions stay ours, for upgrades to mend.
        is_ours = "tuned" in rule and rule["when"][0]["effect"] != "loop"
        when = None if is_ours else conditions.from_clauses(rule["when"])
        texts = {name: "\n".join(items) for name, items in listed.items()}
        return super().typed(rule) | texts | (when or {}) | {"deny": bool(rule.get("deny"))}

    def makers(self) -> Makers:
        data = self.cleaned_data
        when: Makers = {"when": (CONDITIONS, self._when)} if "kind" in self.fields else {}
        return (
            super().makers()
            | when
            | {
                "unless": (EXCLUSIONS, self._unless),
                "deny": (
                    ("deny", "deny_entries"),
                    lambda: data["deny"] and (lines(data["deny_entries"]) or True),
                ),
                "examples": (("must_match", "must_pass"), self._examples),
            }
        )

    def _when(self) -> list[Json]:
        return conditions.to_clauses(self.cleaned_data)

    def _unless(self) -> Json:
        readers: dict[str, Callable[[str], list[Any]]] = {
            "runs": lambda typed: list(map(conditions.run_of, lines(typed))),
            "paths": lambda typed: conditions.paths_of(lines(typed)),
            "hosts": lambda typed: conditions.hosts_of(lines(typed)),
            "branches": names,
        }
        unless = {}
        for kind, read in readers.items():
            try:
                if items := read(self.cleaned_data[f"unless_{kind}"]):
                    unless[kind] = items
            except PolicyError as fault:
                raise PolicyError(f"unless_{kind}", str(fault)) from None
        return unless

    def _examples(self) -> Json:
        typed = {side: lines(self.cleaned_data[f"must_{side}"]) for side in ("match", "pass")}
        examples = {side: [t.replace(BREAK, "\n") for t in texts] for side, texts in typed.items()}
        return examples if any(examples.values()) else {}

    def check(self, rule: Json) -> None:
        before = len(self.errors)
        super().check(rule)
        if len(self.errors) == before and rule["when"] != self.rule.get("when"):
            # First, because the other check runs the regex here.
            for finding in slow_regexes([rule]):
                self.blame(finding.field, finding.message)
            try:
                conditions.check_selective(rule["when"] if len(self.errors) == before else [])
            except PolicyError as fault:
                self.blame(fault.field, str(fault))
