"""Judge calls that an admin types, with the guard's own engine, on a pretend machine."""

import json
import os
import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from collector import agents
from collector.effects import Undecidable
from collector.effects.calls import effects
from collector.effects.disk.probe import BlindProbe
from collector.policy.descriptions import describe_effect
from collector.policy.index import shortlist
from collector.policy.index.build import build_index
from collector.policy.match import match
from collector.policy.packs import PRODUCTION
from collector.redaction.leaks import leaks
from dashboard.policies.rules.sandbox import TooSlow, deadline

if TYPE_CHECKING:
    from collector.effects.calls import Effort
from dashboard.policies.rules.freeze.rule import FREEZE

Json = dict[str, Any]

HOME, PROJECT = "/home/dev", "/home/dev/app"
FILES = """.bashrc .ssh/id_ed25519 .ssh/id_ed25519.pub .aws/credentials Documents/notes.txt
    app/.git/HEAD app/.env app/.env.example app/README.md app/src/main.py app/api/.env.example
    app/certs/tls.key""".split()
SECONDS = 2
# An example is a shell command, unless it starts with one of these and a colon.
ARGUMENTS = {
    "Read": "file_path",
    "Glob": "pattern",
    "Grep": "path",
    "WebFetch": "url",
    "WebSearch": "query",
    "PowerShell": "command",
    "Bash": "command",
}


class PretendProbe(BlindProbe):
    """The server's own disk is none of a rule's business."""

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
    text: str
    verdict: str
    matches: list[Json]
    effects: list[str]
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


def call_of(text: str, is_prompt: bool = False) -> Json:
    named = re.fullmatch(r"([A-Z][a-z]\w*|mcp__[\w-]+)(?::\s+(.*)|:?)", text, re.DOTALL)
    tool, rest = (named[1], named[2] or "") if named else ("Bash", text)
    if tool == "Prompt" or (is_prompt and not (named and named[2])):
        return {"prompt": rest if tool == "Prompt" else text}
    if tool in ("Write", "Edit"):
        path, content = [*rest.split(None, 1), "", ""][:2]
        given = {"file_path": path, "content": content, "new_string": content}
    elif tool in ARGUMENTS:
        given = {ARGUMENTS[tool]: rest}
    else:
        try:
            given = json.loads(rest or "{}")
        except ValueError:
            raise Undecidable(f'write its arguments as JSON, like {tool}: {{"a": 1}}') from None
    return {"tool_name": tool, "tool_input": given}


def judge(text: str, policy: Json, is_prompt: bool = False) -> Trial:
    try:
        return _judge(text, policy, is_prompt, "exact")
    except (Undecidable, TooSlow) as error:
        cause = str(error) or f"it takes more than {SECONDS} seconds"
    # As on a device, a part that would be blocked alone is still blocked.
    with suppress(Undecidable, TooSlow):
        if (in_part := _judge(text, policy, is_prompt, "hurried")).verdict == "blocked":
            return in_part
    return Trial(text, "asked", [], [], cause)


def _judge(text: str, policy: Json, is_prompt: bool, effort: "Effort") -> Trial:
    with deadline(SECONDS):
        found = effects(agents.read(call_of(text, is_prompt)), PretendProbe(), effort=effort)
        found += list(leaks(found, {"prompt", "write"}, _standing))
        result = match(found, shortlist(policy, found))
    lines = list(dict.fromkeys(filter(None, map(describe_effect, found))))
    return Trial(text, result["verdict"], result["matches"], lines)


def _standing(path: str, secret: str) -> str:
    """The pretend repository ignores `.env` and `.env.local`."""
    if not path.startswith(f"{PROJECT}/"):
        return "loose"
    return "" if path.endswith(("/.env", "/.env.local")) else "write"


def _is_about_prompts(rule: Json) -> bool:
    return all("prompt" in (each["effect"], *each.get("how", ())) for each in rule["when"])


def _alone(rule: Json, production: list[str]) -> Json:
    return {"rules": [rule | {"enabled": True}], "production": production}


def try_examples(rules: list[Json], production: list[str]) -> list[list[Example]]:
    results = []
    for rule in rules:
        # The examples that we ship were written for the list that we ship.
        is_ours = "examples" not in rule.get("tuned", ["examples"])
        policy = _alone(rule, list(PRODUCTION) if is_ours else production)
        if rule["id"] == FREEZE:  # Its examples are for any freeze, and its exclusions for one.
            policy["rules"][0].pop("unless", None)
        results.append(
            [
                Example(side == "match", judge(text, policy, _is_about_prompts(rule)))
                for side in ("match", "pass")
                for text in rule.get("examples", {}).get(side, ())
            ]
        )
    return results


def try_rule(rule: Json, draft: Json, text: str) -> tuple[list[Trial], list[Example]]:
    """What the rule makes of `text`, what the draft's other rules do, and its examples."""
    others = draft | {"rules": [each for each in draft["rules"] if each["id"] != rule["id"]]}
    policies = (_alone(rule, draft["production"]), build_index(others)) if text else ()
    trials = [judge(text, policy, _is_about_prompts(rule)) for policy in policies]
    return trials, try_examples([rule], draft["production"])[0]
