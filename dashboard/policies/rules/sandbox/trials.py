"""Judge calls that an admin types, with the guard's own engine, on a simulated machine."""

import os
from contextlib import suppress
from typing import TYPE_CHECKING, Literal, NamedTuple

from collector.agents.claude.rules import authoring
from collector.effects import Undecidable
from collector.effects.calls import effects
from collector.effects.disk.probe import BlindProbe
from collector.model import Call, Index, Match, Policy, Rule, Verdict
from collector.policy.descriptions import describe_effect
from collector.policy.index import shortlist
from collector.policy.index.build import build_index
from collector.policy.match import match
from collector.policy.packs import PRODUCTION
from collector.redaction.leaks import leaks
from dashboard.policies.rules.differences import with_fields
from dashboard.policies.rules.freeze.rule import FREEZE
from dashboard.policies.rules.sandbox import TooSlow, deadline

if TYPE_CHECKING:
    from collector.effects.calls import Effort

HOME, PROJECT = "/home/dev", "/home/dev/app"
FILES = """.bashrc .ssh/id_ed25519 .ssh/id_ed25519.pub .aws/credentials Documents/notes.txt
    app/.git/HEAD app/.env app/.env.example app/README.md app/src/main.py app/api/.env.example
    app/certs/tls.key""".split()
SECONDS = 2


class SimulatedProbe(BlindProbe):
    """A small fixed disk. A trial must never look at the server's own."""

    def __init__(self) -> None:
        super().__init__(HOME, PROJECT)
        self.files = [f"{HOME}/{name}" for name in FILES] + ["/etc/passwd", "/opt/tool", "/tmp/a"]

    def exists(self, path: str) -> bool:
        return self.resolve(path) in self.files or self.is_folder(path)

    may_exist = exists

    def is_folder(self, path: str) -> bool:
        return bool(self.names(path))

    def names(self, folder: str) -> list[str]:
        start = os.path.join(self.resolve(folder or "/"), "")
        inside = (path.removeprefix(start) for path in self.files if path.startswith(start))
        return sorted({path.partition("/")[0] for path in inside})

    def read(self, path: str, most: int = 0) -> bytes:
        return b"ref: refs/heads/topic\n" if path == f"{PROJECT}/.git/HEAD" else b""


class Trial(NamedTuple):
    """What the guard makes of one typed call."""

    text: str
    verdict: Verdict
    matches: list[Match]
    effects: list[str]  # In words.
    cause: str = ""  # Why it could not be judged.


class Example(NamedTuple):
    must_match: bool
    trial: Trial

    @property
    def holds(self) -> bool:
        return not self.trial.cause and bool(self.trial.matches) == self.must_match

    def __str__(self) -> str:
        fault = "must match, and does not" if self.must_match else "must pass, and matches"
        fault = f"cannot be evaluated: {self.trial.cause}" if self.trial.cause else fault
        return f"The example “{self.trial.text}” {fault}"


def judge(text: str, index: Index, is_prompt: bool = False) -> Trial:
    try:
        call = authoring.call_of(text, is_prompt)
    except ValueError as error:
        return Trial(text, "asked", [], [], str(error))
    try:
        return _attempt(text, call, index, "exact")
    except (Undecidable, TooSlow) as error:
        cause = str(error) or f"it takes more than {SECONDS} seconds"
    # As on a device, a part that would be blocked alone is still blocked.
    with suppress(Undecidable, TooSlow):
        if (in_part := _attempt(text, call, index, "hurried")).verdict == "blocked":
            return in_part
    return Trial(text, "asked", [], [], cause)


def _attempt(text: str, call: Call, index: Index, effort: "Effort") -> Trial:
    with deadline(SECONDS):
        found = effects(call, SimulatedProbe(), effort=effort)
        found += list(leaks(found, {"prompt", "write"}, _kind_of_leak))
        result = match(found, shortlist(index, found))
    lines = list(dict.fromkeys(filter(None, map(describe_effect, found))))
    return Trial(text, result["verdict"], result["matches"], lines)


def _kind_of_leak(path: str, secret: str) -> Literal["loose", "write", ""]:
    """The simulated repository ignores `.env` and `.env.local`, so a secret may be put there."""
    if not path.startswith(f"{PROJECT}/"):
        return "loose"
    return "" if path.endswith(("/.env", "/.env.local")) else "write"


def _is_about_prompts(rule: Rule) -> bool:
    return all("prompt" in (each["effect"], *each.get("how", ())) for each in rule["when"])


def _policy_of(rule: Rule, production: list[str]) -> Policy:
    rules = [rule | {"enabled": True}]
    return {"v": 1, "version": 0, "on_failure": "block", "production": production, "rules": rules}


def try_examples(rules: list[Rule], production: list[str]) -> list[list[Example]]:
    return [_examples_of(rule, production) for rule in rules]


def _examples_of(rule: Rule, production: list[str]) -> list[Example]:
    if "tuned" in rule and "examples" not in rule["tuned"]:
        production = list(PRODUCTION)  # The built-in examples were written for the built-in list.
    if rule["id"] == FREEZE:  # Its examples hold for any freeze, but its exclusions belong to one.
        rule = with_fields(rule, ["unless"], {})
    index, examples = build_index(_policy_of(rule, production)), rule.get("examples", {})
    return [
        Example(must_match, judge(text, index, _is_about_prompts(rule)))
        for must_match, texts in ((True, examples.get("match")), (False, examples.get("pass")))
        for text in texts or ()
    ]


def try_rule(rule: Rule, draft: Policy, text: str) -> tuple[list[Trial], list[Example]]:
    """Judge `text` by the rule and then by the draft's other rules, and try the examples."""
    others = draft | {"rules": [each for each in draft["rules"] if each["id"] != rule["id"]]}
    policies = (_policy_of(rule, draft["production"]), others) if text else ()
    trials = [judge(text, build_index(policy), _is_about_prompts(rule)) for policy in policies]
    return trials, _examples_of(rule, draft["production"])
