"""The start of a rule that would have matched one of the feed's actions."""

import re
import shlex
from typing import Any

from collector.redaction.trimming import CUT
from dashboard.activity.events import Event
from dashboard.activity.models import Action
from dashboard.core.untrusted import text, texts
from dashboard.policies.rules.forms.conditions import ACCESS
from dashboard.trail.models import Entry

Json = dict[str, Any]

# These are in many commands, and are seldom what one is about.
INCIDENTAL = """cd echo printf true test [ export set source . sleep cat head tail grep sort wc tee
    ls pwd sudo env time timeout nohup xargs bash sh npx uv""".split()
_PLAIN_WORD = re.compile(r"[a-z][a-z0-9:_-]*|manage\.py")


def suggestion(action: Action) -> Json:
    entry = Entry.objects.filter(seq=action.judged_seq or -1).first()
    event = Event(entry.read_body() if entry else {})
    if action.kind == Action.Kind.LOOP:
        return {"kind": "loop"}
    if typed := _for_program(action, event) or _for_file(action, event) or _for_host(event):
        return typed
    if action.kind == Action.Kind.PROMPT:
        return {"kind": "prompt-contains", "pattern": "" if action.remark else action.summary}
    if action.kind == Action.Kind.TOOL:
        return {"title": f"No {action.tool}", "kind": "tool", "pattern": action.tool}
    return {}


def _for_program(action: Action, event: Event) -> Json | None:
    runs = [effect for effect in event.effects if text(effect, "kind") == "run"]
    if not runs:
        return None
    matched = {text(match, "excerpt") for match in event.matches}
    run = max(
        runs,
        key=lambda run: (text(run, "source") in matched, text(run, "program") not in INCIDENTAL),
    )
    words = [text(run, "program")]
    for argument in texts(run, "args"):  # Its subcommands, but not what they act on.
        if not _PLAIN_WORD.fullmatch(argument) or len(words) > 2:
            break
        words.append(argument)
    line, is_whole = shlex.join(words), CUT not in action.summary and len(action.summary) < 1000
    example = action.summary if is_whole and action.tool == "Bash" else text(run, "source")
    example = example.replace("\n", " ⏎ ")
    return {"title": f"No {line}", "kind": "run", "pattern": line, "must_match": example}


def _for_file(action: Action, event: Event) -> Json | None:
    effect = next((effect for effect in event.effects if text(effect, "kind") in ACCESS), None)
    if not effect:
        return None
    path, access = text(effect, "path"), effect["kind"]
    starts = {text(effect, "project"): ".", **dict.fromkeys(texts(effect, "homes"), "~")}
    for folder, short in starts.items():
        if folder and f"{path}/".startswith(f"{folder}/"):
            path = short + path.removeprefix(folder)
    tool = {"read": "Read", "write": "Write"}.get(access)
    pattern = re.sub(r"[\[?]", r"[\g<0>]", path) + "/**" * (effect.get("recursive") is True)
    return {
        "title": f"Protect {path.removeprefix('./')}"[:100],
        "kind": "path",
        "pattern": pattern,
        "access": [access],
        "must_match": f"{tool}: {path}" if tool and " " not in path else "",
    }


def _for_host(event: Event) -> Json | None:
    if host := next(filter(None, (text(effect, "host") for effect in event.effects)), ""):
        example = f"WebFetch: https://{host}/"
        return {"title": f"No {host}", "kind": "host", "pattern": host, "must_match": example}
    return None
