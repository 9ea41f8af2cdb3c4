"""Hypothesis strategies for rules as admins might type them, mistakes and all."""

from hypothesis import strategies as st

from collector.agents.claude.events import EVENTS
from collector.agents.claude.rules.hook_rules import FIELDS
from collector.policy.schema import faults
from tests.support.samples import hook_rule, rule


def glued(*pieces, most=4):
    return st.lists(st.sampled_from(pieces), min_size=1, max_size=most).map("".join)


PROSE = glued("Refuse it.", " ", "$ARGUMENTS", "$ARGS", "$1", "\n", '"', "\\", "é😀", "{", "]: ")
COMMANDS = glued(
    *("true ", "/opt/check ", "./a.sh ", '"', "'", "\\", " | ", "; ", "$(", ")", "\n", "# ", "`"),
    *(
        "$CLAUDE_PROJECT_DIR",
        '"$CLAUDE_PROJECT_DIR"',
        "${CLAUDE_PROJECT_DIR}",
        "${CLAUDE_PLUGIN_ROOT}",
    ),
    most=5,
)
URLS = st.just("https://hooks.example/a") | st.builds(
    "{}{}{}".format,
    st.sampled_from(["https://", "http://", "http://", "https://", "unix:"]),
    glued(
        "a",
        "hooks.example",
        ".",
        "-",
        "_",
        "1",
        "999",
        "0x",
        "xn--",
        "é",
        "[::1]",
        "127.0.0.1",
        "@",
    ),
    st.sampled_from(["", "", "", "/", "/a?b#c", ":8443/", ":0", ":99999", "/%", "/ a", "\\"]),
)
VALUES = {
    "matcher": st.sampled_from(["Bash", "Edit|Write", "mcp__a__.*", "*", "bash", "[", "Bash(ls)"]),
    "if": st.sampled_from(["Bash(git push *)", "Edit(*.py)", "Bash", "Bash(", "Bash(a)|Bash(b)"]),
    "statusMessage": PROSE,
    "prompt": PROSE,
    "model": st.sampled_from(["claude-haiku-4-5", "a b"]),
    "command": COMMANDS,
    "args": st.lists(COMMANDS, max_size=2),
    "async": st.booleans(),
    "asyncRewake": st.booleans(),
    "onFailure": st.sampled_from(["continue", "block", "allow"]),
    "url": URLS,
    "headers": st.dictionaries(st.sampled_from(["X-A", "a b"]), st.sampled_from(["b", "$A", "é"])),
    "allowedEnvVars": st.lists(st.sampled_from(["A", ""]), max_size=2),
    "server": PROSE,
    "tool": PROSE,
    "input": st.dictionaries(PROSE, PROSE | st.none() | st.floats(), max_size=2),
}
NEEDED = ("prompt", "command", "url", "server", "tool")


@st.composite
def hook_rules(draw):
    kind = draw(st.sampled_from(list(FIELDS)))
    optional = [
        name for name in ("matcher", "if", "statusMessage", *FIELDS[kind]) if name not in NEEDED
    ]
    names = [name for name in FIELDS[kind] if name in NEEDED]
    names += draw(st.lists(st.sampled_from(optional), max_size=2))
    event = draw(st.sampled_from(["PreToolUse", "Stop"]) | st.sampled_from(list(EVENTS)))
    timeout = draw(st.sampled_from([10, 10, 10, 0.5, 600, 600, 0, None]))
    hook = {name: draw(VALUES[name]) for name in names}
    action = "block" if EVENTS[event].refusal and not hook.get("async") else "flag"
    return hook_rule(action=action, type=kind, event=event, timeout=timeout, **hook)


GUARD_RULES = st.builds(
    lambda clause, deny, monitor: rule("guard", clause, deny=deny, monitor=monitor),
    st.sampled_from(
        [
            {"effect": "run", "program": ["make"], "words": ["deploy"]},
            {"effect": "read", "paths": ["~/a b/**", "/etc/(x)", "*.sql"]},
            {"effect": "tool", "names": ["mcp__a__*", "WebSearch"]},
            {"effect": "prompt", "contains": "a"},
            {"effect": "loop", "times": 3},
        ]
    ),
    st.booleans() | st.just(["Read(./.env)"]),
    st.booleans(),
)


@st.composite
def accepted_policies(draw, size=30):
    """A policy of those generated rules that pass the editor's checks."""
    typed = draw(st.lists(hook_rules(), min_size=size, max_size=size))
    typed += draw(st.lists(GUARD_RULES, max_size=4))
    numbered = (each | {"id": f"rule-{number}"} for number, each in enumerate(typed))
    rules = [each for each in numbered if not any(faults(each))]
    return {"on_failure": draw(st.sampled_from(["block", "allow"])), "rules": rules}
