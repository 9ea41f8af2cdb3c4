"""What each version of Hookwatch accepts in a policy, key by key."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from collector.agents.claude.settings import hook_rules
from collector.policy import schema
from collector.policy.match import ACTIONS
from collector.policy.tasks import TASKS
from collector.policy.validators import Check, one_of


class Shape(NamedTuple):
    """The keys that a JSON object may have, each with its check, and those that it must have."""

    checks: Mapping[str, Check]
    required: Collection[str] = ()


class Format(NamedTuple):
    settings: Shape  # The policy's own keys, other than `rules`.
    rule: Shape  # A rule's keys, other than `PARTS`.
    unless: Shape
    clauses: Mapping[str, Shape]  # By `effect`.
    tasks: Mapping[str, Shape]  # By `name`.
    hooks: Mapping[str, Shape]  # By `type`.


PARTS = ("when", "unless", "task", "hook")

CURRENT = Format(
    settings=Shape(
        {name: check for name, check in schema.POLICY.items() if name != "rules"},
        schema.POLICY.keys() - schema.OPTIONAL_SETTINGS - {"rules"},
    ),
    rule=Shape(
        {name: check for name, check in schema.RULE.items() if name not in PARTS}, schema.REQUIRED
    ),
    unless=Shape(schema.UNLESS),
    clauses={
        effect: Shape(
            checks | {"at_most": one_of(ACTIONS)}, schema.NEEDED_IN_CLAUSE.get(effect, ())
        )
        for effect, checks in schema.CLAUSES.items()
    },
    # A task's and a hook's missing keys are found when the whole rule is checked.
    tasks={name: Shape(task.settings) for name, task in TASKS.items()},
    hooks={
        kind: Shape({name: hook_rules.CHECKS[name] for name in (*hook_rules.COMMON, *fields)})
        for kind, fields in hook_rules.FIELDS.items()
    },
)
