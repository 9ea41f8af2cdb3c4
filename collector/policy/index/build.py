"""File each rule of a policy under its keywords. `index.py` says why."""

import marshal
from posixpath import basename, normpath
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from collector.policy.index import searchable
from collector.policy.patterns import split
from collector.policy.patterns.paths import keyword_of
from collector.policy.patterns.programs import script_in, usual_name
from collector.policy.tasks import TASKS, events_of

Json = dict[str, Any]

ANYTHING = [""]


def build_index(policy: Json) -> Json:
    rules = [rule for rule in policy["rules"] if rule["enabled"] and "hook" not in rule]
    keywords: dict[str, dict[str, list[int]]] = {}
    for number, rule in enumerate(rules):
        filings = [(clause["effect"], _keywords(clause)) for clause in rule.get("when", ())]
        for kind, words in filings + [(event, _tools(rule, event)) for event in events_of(rule)]:
            filed = keywords.setdefault(kind, {})
            for keyword in words:
                filed.setdefault(searchable(keyword), []).append(number)
    packed = [marshal.dumps(rule | {"examples": {}, "tags": []}) for rule in rules]
    return policy | {"keywords": keywords, "packed": packed, "rules": []}


def _tools(rule: Json, event: str) -> list[str]:
    """The runner writes a tool's name as `<Name>`."""
    if event != "PostToolUse":
        return ANYTHING
    return [f"<{tool}>".removesuffix(".*>") for tool in TASKS[rule["task"]["name"]].tools]


def _keywords(clause: Json) -> list[str]:
    if "regex" in clause:
        return _required(_parser.parse(clause["regex"]))
    if "contains" in clause:
        return [clause["contains"]]
    if "program" in clause:
        return [
            word for each in clause["program"] for word in _of_run(each, clause.get("words", []))
        ]
    patterns = clause.get("paths") or clause.get("names") or split(clause.get("hosts", []))[0]
    return list(map(keyword_of, patterns or ANYTHING))


def _of_run(program: str, words: list[str]) -> list[str]:
    """One for the line as it is written, and one for its script when that is started otherwise."""
    script, rest = script_in(program, words)
    lines = [(program, words), (basename(normpath(script)), rest)] if script else [(program, words)]
    return [
        max([*(word for word in given if not word.startswith("-")), usual_name(name)], key=len)
        for name, given in lines
    ]


def _required(steps: Any) -> list[str]:
    """Texts of which every match of a parsed regex holds at least one."""
    choices, run = [], ""
    for operator, argument in steps:
        run = run + chr(argument) if operator is _parser.LITERAL and argument < 128 else ""
        choices.append([run])
        if operator is _parser.SUBPATTERN:
            choices.append(_required(argument[-1]))
        elif operator is _parser.BRANCH:
            choices.append([text for branch in argument[1] for text in _required(branch)])
    return _rarest(choices)


def _rarest(choices: list[list[str]]) -> list[str]:
    return max(choices, key=lambda texts: min(map(len, texts)), default=ANYTHING)
