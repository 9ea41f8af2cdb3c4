import pytest

from collector.agents.claude.rules.hook_rules import group_of
from collector.agents.claude.settings.compiler import compile_entries, compile_shared
from collector.agents.installation import Installation
from collector.policy.applicability import for_device
from collector.policy.schema import faults
from tests.support.device import fake_secret
from tests.support.samples import hook_rule, rule

HERE = Installation("/usr/bin/python3", "/home/dev/.hookwatch", "key")
RUN = {"command": "true"}
ASK = {"type": "prompt", "prompt": "Refuse it."}
POST = {"type": "http", "url": "https://hooks.example/a"}


@pytest.mark.parametrize(
    ("hook", "field", "cure"),
    [
        (POST | {"event": "SessionStart", "action": "flag"}, "type", "Use command or mcp_tool"),
        (ASK | {"event": "PreSkillShellCommand"}, "type", "Use command or http"),
        (ASK | {"event": "PermissionRequest"}, "type", "does not heed"),
        (RUN | {"event": "PostToolUse"}, "action", "Let the hook only observe"),
        (RUN | {"event": "WorktreeCreate", "action": "flag"}, "event", "Choose another"),
        (ASK | {"action": "flag"}, "action", 'Use "block"'),
        (RUN | {"async": True}, "async", "cannot block"),
        (RUN | {"onFailure": "block", "event": "Stop"}, "onFailure", "never let work end"),
        (RUN | {"onFailure": "block", "action": "flag"}, "onFailure", "Let it continue"),
        (RUN | {"timeout": None}, "timeout", "such as 30"),
        (RUN | {"timeout": 5000}, "timeout", "in seconds"),
        (RUN | {"matcher": "Bash(git push *)"}, "matcher", 'put Bash(git push *) in "if"'),
        (RUN | {"matcher": "Write|Edit(*.py)"}, "matcher", 'put Edit(*.py) in "if"'),
        (RUN | {"matcher": "Edit|bash"}, "matcher", "Write Bash"),
        (RUN | {"matcher": "mcp__github"}, "matcher", "mcp__github__.*"),
        (RUN | {"matcher": "(?i)bash"}, "matcher", "not a regex"),
        (RUN | {"matcher": "Bash", "event": "Stop"}, "matcher", "Remove it"),
        (RUN | {"matcher": "*.ts", "event": "FileChanged", "action": "flag"}, "matcher", "List"),
        (RUN | {"if": "Bash(ls)", "event": "Stop"}, "if", 'Remove "if"'),
        (RUN | {"if": "Bash(a *)|Bash(b *)"}, "if", "Give one"),
        (RUN | {"if": "git push"}, "if", "Write it like"),
        (RUN | {"if": "Bash(ls)", "matcher": "Edit"}, "if", "Add Bash"),
        (RUN | {"once": True}, "once", "only in a skill"),
        (ASK | {"prompt": "Is $ARGS safe?"}, "prompt", "Write $ARGUMENTS"),
        (ASK | {"prompt": "Is ${ARGUMENTS} safe?"}, "prompt", "Write $ARGUMENTS"),
        (ASK | {"prompt": 'Say {"decision": "block"}'}, "prompt", "Remove that part"),
        ({"command": "./hooks/a.sh"}, "command", '"$CLAUDE_PROJECT_DIR"/hooks/a.sh'),
        ({"command": "A=1 uv run .claude/a.py"}, "command", '"$CLAUDE_PROJECT_DIR"/.claude/a.py'),
        ({"command": "jq . | bin/log"}, "command", "/bin/log"),
        ({"command": "node", "args": ["a.js"]}, "command", "/a.js"),
        ({"command": "$CLAUDE_PROJECT_DIR/a.sh"}, "command", "double quotes"),
        ({"command": "cat /dev/stdin"}, "command", "standard input"),
        ({"command": "sh", "args": ["~/a.sh"]}, "args", "not expanded"),
        ({"command": f"notify {fake_secret()[0]}"}, "command", "environment variable"),
        (POST | {"headers": {"X-Key": "Bearer ${KEY}"}}, "allowedEnvVars", "Add KEY"),
        (POST | {"url": "hooks.example"}, "url", "Write it like"),
        (POST | {"url": "http://10.0.0.999/"}, "url", "Write it like"),
        (POST | {"url": "https://a.example/$KEY"}, "url", "only in headers"),
        (POST | {"async": True}, "async", "unknown key"),
    ],
    ids=lambda value: value if value in ("type", "matcher", "command") else "",
)
def test_a_mistake_is_named_with_its_field_and_its_cure(hook, field, cure):
    [fault] = faults(hook_rule(**hook))
    assert (fault.field, cure in str(fault)) == (field, True), fault


@pytest.mark.parametrize(
    "hook",
    [
        {"command": '"$CLAUDE_PROJECT_DIR"/a.sh src/b.py'},
        {"command": 'cd "$CLAUDE_PROJECT_DIR" && ./a.sh'},
        {"command": "python3 ~/hooks/a.py notes.py"},
        {"command": "go test ./... >/dev/null 2>&1"},
        {"command": "node", "args": ["${CLAUDE_PROJECT_DIR}/a.js"]},
        RUN | {"matcher": "mcp__(a|b)__.*", "onFailure": "block"},
        RUN | {"matcher": "Write", "if": "Edit(*.py)"},
        RUN | {"asyncRewake": True, "action": "flag"},
        POST | {"headers": {"Authorization": "Bearer $KEY"}, "allowedEnvVars": ["KEY"]},
        POST | {"url": "http://[::1]:8080"},
    ],
)
def test_an_ordinary_hook_passes(hook):
    assert list(faults(hook_rule(**hook))) == []


@pytest.mark.parametrize(
    "more", [{"monitor": True}, {"until": "2027-01-01T00:00:00Z"}, {"deny": True}]
)
def test_a_hook_cannot_have_what_only_the_guard_can_keep(more):
    assert [fault.field for fault in faults(hook_rule(**ASK) | more)] == list(more)


def handler(**hook):
    return group_of(hook_rule(**hook))["hooks"][0]


def test_a_judgement_gets_the_event_and_the_format_once():
    for question in ("Refuse it.", "Refuse $ARGUMENTS"):
        prompt = handler(type="prompt", prompt=question)["prompt"]
        assert (prompt.count("$ARGUMENTS"), prompt.count('{"ok": false')) == (1, 1)
    assert handler(type="prompt", prompt="Over $0 or \\$1?")["prompt"].startswith(
        "Over \\$0 or \\$1?"
    )


@pytest.mark.parametrize(
    ("kind", "event", "continues", "way_out"),
    [
        ("prompt", "PreToolUse", True, ""),
        ("prompt", "PostToolUse", True, ""),
        ("prompt", "UserPromptSubmit", False, ""),
        ("prompt", "Stop", False, '"impossible": true'),
        ("prompt", "SubagentStop", False, '"impossible": true'),
        ("agent", "PreToolUse", False, ""),
        ("agent", "Stop", False, 'stop_hook_active is true, answer "ok": true'),
    ],
)
def test_a_judgement_neither_kills_the_turn_nor_loops(kind, event, continues, way_out):
    made = handler(type=kind, event=event, prompt="Refuse it.")
    assert made.get("continueOnBlock", False) is continues
    assert way_out in made["prompt"]
    assert ("can end" in made["prompt"]) == bool(way_out)


def policy(*rules):
    return {"on_failure": "block", "rules": list(rules)}


def test_a_device_keeps_code_only_if_it_agreed_and_rules_only_of_its_team():
    rules = [
        hook_rule("prompt", **ASK),
        hook_rule("agent", **ASK | {"type": "agent"}),
        hook_rule("command", **RUN),
        hook_rule("http", **POST),
        hook_rule("mcp", type="mcp_tool", server="a", tool="b"),
        hook_rule("ops", **ASK) | {"teams": ["Ops"]},
    ]
    wary, willing = for_device(policy(*rules), "", False), for_device(policy(*rules), "ops", True)
    assert (wary["rules"], len(wary["device"]["skipped"])) == (rules[:1], 4)
    assert (willing["rules"], willing["device"]["skipped"]) == (rules, [])


@pytest.mark.parametrize(
    ("added", "waited_for"),
    [
        (rule("a", {"effect": "loop", "times": 3}), {"PostToolBatch"}),
        ({"id": "a", "enabled": True, "context": "Hello."}, {"SessionStart"}),
        ({"id": "a", "enabled": False, "context": "Hello."}, set()),
        (rule("a", {"effect": "content", "contains": "a"}), set()),
    ],
)
def test_the_client_waits_only_where_a_rule_needs_it(added, waited_for):
    def synchronous(*rules):
        hooks = compile_entries(policy(*rules), HERE).hooks
        return {event for event in hooks if not hooks[event][0]["hooks"][0].get("async")}

    assert synchronous(added) - synchronous() == waited_for


@pytest.mark.parametrize(
    ("clause", "entries"),
    [
        ({"effect": "run", "program": ["make"], "words": ["deploy"]}, ["Bash(make deploy *)"]),
        ({"effect": "read", "paths": ["/etc/a", "~/b", "*.c"]}, "//etc/a ~/b **/*.c"),
        ({"effect": "connect", "hosts": ["a.example"]}, ["WebFetch(domain:a.example)"]),
        ({"effect": "tool", "names": ["mcp__a__*", "WebSearch"]}, ["mcp__a", "WebSearch"]),
    ],
)
def test_a_deny_entry_follows_from_the_conditions_but_never_in_monitor_mode(clause, entries):
    entries = [f"Read({path})" for path in entries.split()] if isinstance(entries, str) else entries
    opted_in = rule("a", clause, deny=True)
    assert compile_entries(policy(opted_in), HERE).deny == entries
    for other in ({"monitor": True}, {"enabled": False}, {"deny": False}, {"repositories": ["a"]}):
        assert compile_entries(policy(opted_in | other), HERE).deny == []


@pytest.mark.parametrize(
    "entry",
    "Bash(:*) WebSearch(a*) Read(a:*) WebFetch(domain:https://a.example) Write(a) Glob(a)".split(),
)
def test_a_deny_entry_that_the_client_would_pass_over_is_refused(entry):
    typed = rule("a", {"effect": "run", "program": ["make"]}, deny=[entry, "Write", "Bash(a:*)"])
    assert [entry in str(fault) for fault in faults(typed)] == [True]


def test_no_deny_entry_refuses_more_than_its_rule():
    top_only = rule("a", {"effect": "write", "paths": ["./db/**"]}, deny=True)
    assert compile_entries(policy(top_only), HERE).deny == ["Edit(./db/**/*)"]
    narrowed = rule("a", {"effect": "read", "paths": [".env*"], "except": ["*.example"]}, deny=True)
    assert [fault.field for fault in faults(narrowed)] == ["deny"]


def test_a_shared_file_has_no_guard_and_no_ones_home():
    rules = (
        hook_rule("a", command='"$CLAUDE_PROJECT_DIR"/src/home/check'),
        hook_rule("b", command="/home/ada/check"),
        rule("c", {"effect": "read", "paths": ["/Users/ada/notes"]}, deny=True),
        rule("d", {"effect": "read", "paths": ["~/notes"]}, deny=True),
    )
    assert compile_shared(policy(*rules), []) == (
        {"PreToolUse": [group_of(rules[0])]},
        ["Read(~/notes)"],
    )
