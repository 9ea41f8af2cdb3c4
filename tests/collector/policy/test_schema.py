import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collector.policy.descriptions import describe
from collector.policy.packs import default_policy, lite
from collector.policy.schema import MAX_RULES, validate_policy, validate_rule
from collector.policy.validators import PolicyError
from tests.support.samples import rule

RUN = {"effect": "run", "program": ["rm"]}


def policy(rules=(), **fields):
    return default_policy() | {"rules": list(rules)} | fields


def fault(validate, value):
    """The field that is refused, or None."""
    try:
        validate(value)
    except PolicyError as error:
        return error.field
    return None


def test_it_accepts_the_built_in_rules():
    assert fault(validate_policy, policy(lite())) is None


@pytest.mark.parametrize(
    "field", ["id", "title", "reason", "severity", "action", "enabled", "when"]
)
def test_it_names_a_missing_field(field):
    incomplete = rule("a", RUN)
    del incomplete[field]
    assert fault(validate_rule, incomplete) == field


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("id", value) for value in ("", "A", "-a", "a\n", "a" * 65, 1)),
        *(("title", value) for value in (" ", None, "a\0", "\ud800")),
        *(("when", value) for value in ([], RUN, ["rm"])),
        ("safer", None),
        ("safer", "\0"),
        ("severity", ["low"]),
        ("action", "allow"),
        ("enabled", 1),
        ("tags", "a"),
        ("examples", []),
        ("colour", "red"),
    ],
    ids=ascii,
)
def test_it_names_the_field_of_a_rule_that_is_wrong(field, value):
    assert fault(validate_rule, rule("a", RUN) | {field: value}) == field


@pytest.mark.parametrize(
    ("clause", "field"),
    [
        ({}, "effect"),
        ({"effect": "fly"}, "effect"),
        ({"effect": "run"}, "program"),
        ({"effect": "run", "program": "rm"}, "program"),
        ({"effect": "run", "program": ["/bin/rm"]}, "program"),
        ({"effect": "run", "program": ["rm -rf"]}, "program"),
        ({"effect": "run", "program": ["r\0m"]}, "program"),
        (RUN | {"words": [""]}, "words"),
        (RUN | {"at_most": "allow"}, "at_most"),
        ({"effect": "command"}, "regex"),
        ({"effect": "command", "regex": "a", "contains": "a"}, "regex"),
        ({"effect": "command", "regex": "("}, "regex"),
        ({"effect": "command", "regex": "a{99999999999}"}, "regex"),
        ({"effect": "command", "regex": "(" * 2000 + ")" * 2000}, "regex"),
        ({"effect": "read", "paths": []}, "paths"),
        ({"effect": "read", "zones": ["moon"]}, "zones"),
        ({"effect": "read", "how": ["replace"]}, "how"),
        ({"effect": "push", "how": True}, "how"),
        ({"effect": "operation"}, "names"),
        ({"effect": "operation", "names": ["fly"]}, "names"),
        ({"effect": "connect", "hosts": []}, "hosts"),
    ],
)
def test_it_names_the_field_of_a_clause_that_is_wrong(clause, field):
    assert fault(validate_rule, rule("a", clause)) == field


@pytest.mark.parametrize(
    ("action", "limit", "field"),
    [("ask", {}, "action"), ("block", {"at_most": "ask"}, "action"), ("block", {}, None)],
)
def test_it_refuses_to_ask_about_a_prompt(action, limit, field):
    clause = {"effect": "prompt", "contains": "a"} | limit
    assert fault(validate_rule, rule("a", clause, action)) == field


@pytest.mark.parametrize(
    ("value", "field"),
    [
        ([], "policy"),
        (policy(v=2), "v"),
        (policy(v=True), "v"),
        (policy(version=-1), "version"),
        (policy(version=1.0), "version"),
        (policy(on_failure="ask"), "on_failure"),
        (policy(production="prod"), "production"),
        (policy(production=["!"]), "production"),
        (policy([None]), "rule"),
        (policy([rule("a", RUN), rule("a", RUN)]), "id"),
    ],
)
def test_it_names_the_field_of_a_policy_that_is_wrong(value, field):
    assert fault(validate_policy, value) == field


def test_it_takes_as_many_rules_as_the_limit_and_no_more():
    rules = [rule(f"r{number}", RUN) for number in range(MAX_RULES + 1)]
    assert fault(validate_policy, policy(rules[1:])) is None
    assert fault(validate_policy, policy(rules)) == "rules"


def test_it_says_which_rule_is_wrong_and_how_to_mend_it():
    with pytest.raises(PolicyError) as caught:
        validate_policy(policy([rule("a", RUN), rule("b", RUN, "deny")]))
    assert str(caught.value) == (
        'Rule 2: "action" cannot be \'deny\'. Make it one of "flag", "ask", "block".'
    )


DESCRIPTIONS = [
    ({"effect": "command", "regex": r"a\s"}, r"The command matches the regex a\s"),
    ({"effect": "prompt", "contains": "é\n\u202e"}, 'The prompt contains "é\\n\\u202e"'),
    (RUN, "Runs rm"),
    (RUN | {"program": ["a", "b", "c"], "words": ["-d", "e"]}, "Runs a, b or c with -d e"),
    (RUN | {"program": list("abcde")}, "Runs a, b, c, d or e"),
    (RUN | {"at_most": "ask"}, "Runs rm (at most: ask)"),
    ({"effect": "push"}, "Pushes"),
    ({"effect": "push", "how": ["lease"], "branches": ["main"]}, "Pushes with a lease to main"),
    ({"effect": "list", "except": []}, "Lists a path"),
    ({"effect": "read", "paths": ["a"], "except": ["b"]}, "Reads a, except b"),
    ({"effect": "write", "how": ["replace"], "exists": True}, "Replaces a path, if it exists"),
    ({"effect": "connect", "hosts": ["*.example"]}, "Connects to *.example"),
    (
        {"effect": "operation", "names": ["reset-database"], "production": True},
        "Resets a database, in production",
    ),
    (
        {"effect": "delete", "recursive": True, "zones": ["home", "outside"]},
        "Deletes recursively a path in the home folder or elsewhere on the machine",
    ),
    (
        {"effect": "read", "zones": ["project", "project-root", "home", "outside", "unknown"]},
        "Reads a path, but not one in a temporary folder",
    ),
]


@pytest.mark.parametrize(("clause", "line"), DESCRIPTIONS)
def test_it_puts_a_clause_into_words(clause, line):
    assert describe(clause) == line


CLAUSES = [clause for clause, _ in DESCRIPTIONS]
FIELDS = sorted({field for clause in CLAUSES for field in clause})
LEAVES = st.sampled_from([None, True, 0, 1.5, "", "a", "(", "home", "lease", "ask", "run", {}])


@settings(max_examples=400)
@given(st.sampled_from(CLAUSES), st.sampled_from(FIELDS), LEAVES | st.lists(LEAVES, max_size=2))
def test_it_can_describe_any_clause_that_it_does_not_refuse(clause, field, value):
    changed = clause | {field: value}
    assert fault(validate_rule, rule("a", changed)) or describe(changed).isprintable()
