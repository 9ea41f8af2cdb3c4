"""Only its adapter may know what Claude Code calls its events, tools and fields."""

import ast
import fnmatch
import re
from pathlib import Path

import pytest

from collector.agents.claude.events import EVENTS
from collector.agents.claude.payloads import TOOL_KINDS

ROOT = Path(__file__).parents[3]
EXEMPT = {
    "collector/agents/claude/*": "It is the adapter.",
    "dashboard/policies/rules/claude/*": "These pages edit hooks that Claude Code itself runs.",
    "dashboard/demo/*": "The demo plays the part of Claude Code.",
    "*/migrations/*": "A released migration never changes.",
    "collector/policy/packs/*": "The built-in rules are data, and their text is published.",
}
FIELDS = """hook_event_name tool_name tool_input tool_response tool_use_id tool_calls session_id
    prompt_id transcript_path stop_hook_active notification_type hookSpecificOutput
    permissionDecision systemMessage disableAllHooks""".split()
NAMES = {*EVENTS, *TOOL_KINDS, *FIELDS}
# A name such as "Stop" or "Read" is an ordinary word too, so it counts only as a whole string.
WORDS = {name for name in NAMES if name.istitle()} | {"PowerShell"}
ANYWHERE = re.compile(rf"\b(?:{'|'.join(NAMES - WORDS)}|CLAUDE_[A-Z_]+)\b|\bmcp__")


def names_in(source):
    found = set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Constant(value=str(text)):
                found |= {text} & WORDS | set(ANYWHERE.findall(text))
            case ast.Constant(value=bytes(data)):
                found |= set(ANYWHERE.findall(data.decode(errors="replace")))
            case ast.ImportFrom(module=str(module)) if module.startswith("collector.agents.claude"):
                # The policy's format includes these, whichever agents a device has.
                if not module.startswith("collector.agents.claude.rules"):
                    found.add(module)
    return found


def test_only_the_adapter_uses_claude_codes_names():
    files = [*ROOT.glob("collector/**/*.py"), *ROOT.glob("dashboard/**/*.py")]
    found = {str(file.relative_to(ROOT)): names_in(file.read_text()) for file in files}
    found = {path: names for path, names in found.items() if names}
    for pattern in EXEMPT:
        exempt = fnmatch.filter(found, pattern)
        assert exempt, f"{pattern} no longer needs its exemption."
        found = {path: names for path, names in found.items() if path not in exempt}
    assert found == {}


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ('payload["tool_input"]', {"tool_input"}),
        ('f"{x} PreToolUse:"', {"PreToolUse"}),
        ('tool == "Read"', {"Read"}),
        ('environ[b"CLAUDE_PID"]', {"CLAUDE_PID"}),
        ("from collector.agents.claude import events", {"collector.agents.claude"}),
        ('"Read it before editing it"', set()),
    ],
)
def test_it_knows_a_name_from_an_ordinary_word(source, found):
    assert names_in(source) == found
