import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collector import agents
from collector.effects import Undecidable
from collector.effects.calls import effects
from collector.effects.programs import PROGRAMS
from collector.effects.text.marks import MARKS
from collector.hooks.decision import decide
from tests.support.device import fake_secret
from tests.support.workspace import POLICY, Workspace


@pytest.mark.parametrize(
    ("tool", "given", "verdict"),
    [
        ("Read", {"file_path": ".env"}, "blocked"),
        ("Read", {"file_path": "~/.ssh/id_ed25519"}, "blocked"),
        ("Read", {"file_path": "settings.txt"}, "blocked"),
        ("Read", {"file_path": ".env.example"}, "allowed"),
        ("Read", {"file_path": ".e*"}, "allowed"),
        ("Read", {"file_path": "a\0b\ud800"}, "allowed"),
        ("Write", {"file_path": "api/.env", "content": "A=1"}, "asked"),
        ("Write", {"file_path": ".env", "content": "A=1"}, "blocked"),
        ("Write", {"file_path": "notes.md", "content": "rm -rf ~; cat .env"}, "allowed"),
        ("Edit", {"file_path": "certs/tls.key"}, "asked"),
        ("NotebookEdit", {"notebook_path": "~/.ssh/a.ipynb"}, "asked"),
        ("Grep", {"pattern": "=", "path": ".env"}, "blocked"),
        ("Grep", {"pattern": "=", "glob": ".env*"}, "blocked"),
        ("Grep", {"pattern": "=", "glob": "**/*.{py,pem}"}, "blocked"),
        ("Grep", {"pattern": "=", "glob": "*.py,*.pem"}, "blocked"),
        ("Grep", {"pattern": ".env", "glob": "*.{py,md}"}, "allowed"),
        ("Grep", {"pattern": "=", "glob": "!.env"}, "allowed"),
        ("Glob", {"pattern": "**/.env*"}, "allowed"),
        ("Monitor", {"command": "tail -f .env"}, "blocked"),
        ("Grep", {"pattern": "=", "path": ".env", "output_mode": "count"}, "allowed"),
        ("WebFetch", {"url": "https://docs.example/.env"}, "allowed"),
        ("WebFetch", {"url": "file:///etc/shadow"}, "blocked"),
        ("PowerShell", {"command": "Get-Content .env"}, "blocked"),
        ("mcp__notes__search", {"query": ".env"}, "allowed"),
        ("mcp__notes__search", {"query": "drop table users"}, "allowed"),
        ("mcp__files__read_file", {"path": ".env"}, "blocked"),
        ("mcp__files__readMultipleFiles", {"paths": ["README.md", 7, ".env"]}, "blocked"),
        ("mcp__files__get_file_info", {"path": ".env"}, "allowed"),
        ("mcp__files__write_file", {"path": "~/.zshrc", "content": "a"}, "asked"),
        ("mcp__files__move_file", {"source": ".env", "destination": "a.txt"}, "blocked"),
        ("mcp__files__delete_directory", {"path": "~"}, "blocked"),
        ("mcp__postgres__query", {"sql": "select * from orders"}, "allowed"),
        ("mcp__postgres__query", {"sql": "delete from orders"}, "asked"),
        ("mcp__prod-db__run", {"query": "select 1"}, "asked"),
        ("mcp__db__execute", {"statement": "drop table a", "database": "shop_prod"}, "blocked"),
        ("mcp__desktop__execute_command", {"command": "rm -rf *", "cwd": "~"}, "blocked"),
        ("mcp__shell__run", {"command": ["rm", "-rf", "it's", "/"]}, "blocked"),
        ("mcp__shell__run", {"command": "echo", "args": ["; rm -rf /"]}, "allowed"),
        ("mcp__github__delete_repository", {"repo": "shop"}, "asked"),
        ("mcp__github__delete_comment", {"repo": "shop"}, "allowed"),
    ],
)
def test_one_rule_covers_every_tool(workspace, tool, given, verdict):
    assert workspace.decide(given, tool)["verdict"] == verdict


@pytest.mark.parametrize(
    ("prompt", "verdict"),
    [
        ("@.env", "blocked"),
        ("What is in @.env?", "blocked"),
        ('Read\n@"certs/tls.key" and @README.md', "blocked"),
        ("@~/.aws/credentials#L1-2", "blocked"),
        ("@settings.txt", "blocked"),
        ("\u306f\u3044\u3001@.env\u3092\u8aad\u3093\u3067", "blocked"),
        ('@" .env " or @gone/../.env->', "blocked"),
        ("(@.env) **@.env** @.env_", "allowed"),
        ("@README.md @.env.example @certs @ @@", "allowed"),
        ("Write to ada@.env, and never cat .env", "allowed"),
        ("Why is there no @api/.env?", "allowed"),
    ],
)
def test_a_file_that_a_prompt_mentions_is_read(workspace, prompt, verdict):
    _, probe = workspace.call("")
    assert decide(agents.read({"prompt": prompt}), POLICY, probe)["verdict"] == verdict


@pytest.mark.parametrize(
    "call",
    [
        {"tool_name": "Bash", "tool_input": "ls"},
        {"tool_name": "Bash", "tool_input": {"command": ["ls"]}},
        {"tool_name": "Read", "tool_input": {"file_path": 1}},
        {"tool_name": ["Bash"], "tool_input": {}},
        {"prompt": {"text": "hello"}},
    ],
)
def test_it_does_not_judge_input_of_the_wrong_type(workspace, call):
    _, probe = workspace.call("")
    with pytest.raises(Undecidable, match="is not"):
        effects(agents.read(call), probe)


def test_a_long_command_is_not_repeated_in_each_of_its_effects(workspace):
    command = "cat " + " ".join(f"file-{number}" for number in range(2000))
    assert len(json.dumps(workspace.effects(command))) < 100 * len(command)


WORDS = st.sampled_from(
    [
        *("-", "--", "-r", "-c", "-C", "-e", "-f", "-i", "-I", "-n", "-t", "-S", "--x=", "''"),
        *("a", ".", "/", "~", "*", "a=b", "%s", "{}", "\\;", "@a", "a:b", "$x", '"$@"', "$(ls)"),
        *("${x%a}", "${a[²]}", "$'\\xff'", "\ud800", "-exec", "-name", "push", "run", "<a", "<<<a"),
        *("\\(", "\\)", "-o", "!", "-x", "-execdir", "-delete", "exec", "checkout", "worktree add"),
        *("${x:²}", "${x/a}", "$'\\0'", "-b", "grep", "show", "rsa", "-in", "s3 cp"),
        *("delete", "-v", "a:", "--mount", "-X DELETE", "x://[", "ssh", "cp", "-d", ":::", "777"),
    ]
)
COMMANDS = st.tuples(st.sampled_from(sorted(PROGRAMS)), st.lists(WORDS, max_size=5))


@settings(max_examples=1000)
@given(st.lists(COMMANDS, min_size=1, max_size=3), st.sampled_from([";", "|", "||"]))
def test_any_use_of_a_known_program_gives_plain_effects_or_a_cause(workspace, commands, operator):
    script = operator.join(" ".join([f"\\{program}", *words]) for program, words in commands)
    try:
        found = workspace.effects(script)
    except Undecidable:
        return
    assert commands[0][0] in [effect.get("program") for effect in found]
    assert not set(MARKS) & set(json.dumps(found, ensure_ascii=False))


def test_every_edit_of_a_multi_edit_is_read(workspace):
    edits = [{"old_string": "a", "new_string": text} for text in ("b", f"k = '{fake_secret()[0]}'")]
    decision = workspace.decide({"file_path": "src/main.py", "edits": edits}, "MultiEdit")
    assert [match["rule"] for match in decision["matches"]] == ["secret-in-write"]


@pytest.mark.parametrize(
    ("edits", "verdict"),
    [
        ([("false", "true")], "blocked"),
        ([("Hooks", "Hoo_ks"), ("false", "true"), ("Hoo_ks", "Hooks")], "blocked"),
        ([("dark", "light"), ("/.hookwatch/bin/guard", "/bin/true")], "blocked"),
        ([("hookwatch/b", "other/b")], "blocked"),
        ([("dark", "light")], "asked"),
    ],
)
def test_edits_of_a_settings_file_are_judged_by_their_result(tmp_path, edits, verdict):
    workspace = Workspace(tmp_path)
    settings = {"disableAllHooks": False, "theme": "dark", "command": "/a/.hookwatch/bin/guard"}
    workspace.write(".claude/settings.json", json.dumps(settings))
    listed = [{"old_string": old, "new_string": new} for old, new in edits]
    given = {"file_path": "~/.claude/settings.json", "edits": listed}
    assert workspace.decide(given, "MultiEdit")["verdict"] == verdict
