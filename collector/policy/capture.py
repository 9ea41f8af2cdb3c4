"""Turn a hook payload into the event that leaves the device.

Everything is redacted whole and only then trimmed, so a cut cannot expose half of a secret.
"""

import json
import re
import shlex
from collections.abc import Callable, Iterator
from typing import Any

from collector.policy.fields import EVENT, IDENTIFIERS, Fields, Passes, input_fields
from collector.policy.fragments import KnownSecrets
from collector.policy.levels import COMMANDS, OUTPUTS, PROMPTS
from collector.policy.refusals import read_refusal
from collector.policy.secrets import redact
from collector.policy.trimming import CUT, trim

Json = dict[str, Any]
Clean = Callable[[str], object]

_SQL = re.compile(
    r"(?is)(?:[\s(]|--[^\n]*+|/\*.*?\*/)*+(?:select|insert|update|delete|merge|replace|with|create"
    r"|alter|drop|truncate|grant|revoke|begin|set|call|exec|explain|show|copy|pragma)\b"
)
LONGEST_ADDED = 32 * 1024
_MARGIN = 4096  # Redacted and then dropped, as half of a token cannot be recognised.
_ALSO = {
    PROMPTS: ("prompt",),
    OUTPUTS: ("prompt", "tool_response", "error", "last_assistant_message"),
}


def capture(payload: Json, context: Json, level: str = COMMANDS) -> Json:
    """Apply the allow-list, redact, add the device's context, and fit the size limit."""
    event = _select_call(payload, EVENT)
    if isinstance(calls := payload.get("tool_calls"), list):
        event["tool_calls"] = [_batch_entry(call) for call in calls]
    for name in payload.keys() & _ALSO.get(level, ()):
        event[name] = _as_text(payload[name], KnownSecrets(_strings(payload.get("tool_input"))))
    event["hookwatch"] = _flat(context, redact)
    if isinstance(decision := context.get("decision"), dict):
        event["hookwatch"]["decision"] = _decision(decision, payload)
    for name in context.keys() & {"ruling", "report"}:
        event["hookwatch"][name] = _flat(context[name], redact)
    return trim(event)


def _as_text(value: object, known: KnownSecrets) -> str:
    """The start of all the text in a value. A name may be all that marks the secret after it."""
    lines, pending = [], [("", value)]
    while pending:
        name, item = pending.pop()
        if isinstance(item, dict):
            pending += reversed(item.items())
        elif isinstance(item, list):
            pending += ((name, each) for each in reversed(item))
        elif item and isinstance(item, str):
            lines.append(f'{json.dumps(name)}: "{item}"' if name else item)
    text = "\n".join(lines)
    clean = known.redact(redact(text[: LONGEST_ADDED + _MARGIN]))
    return clean if len(text) <= LONGEST_ADDED + _MARGIN else clean[:-_MARGIN] + CUT


def _select_call(call: Json, fields: Fields) -> Json:
    selected = _select(call, {**fields, "tool_input": input_fields(call.get("tool_name"))})
    selected.pop("refusal", None)  # Only we say that a call was refused.
    return selected


def _batch_entry(call: object) -> Json:
    if not isinstance(call, dict):
        return _withheld(call)
    entry = _select_call(call, IDENTIFIERS)
    if refusal := read_refusal(call.get("tool_response")):
        by, reason = refusal
        known = KnownSecrets(_strings(call.get("tool_input")))
        entry["refusal"] = {"by": by, "reason": known.redact(reason)}
    return entry


def _select(source: Json, fields: Fields) -> Json:
    return {redact(name): _field(value, fields.get(name)) for name, value in source.items()}


def _field(value: object, passes: Passes | Fields | None) -> object:
    match passes, value:
        case dict(), dict():
            return _select(value, passes)
        case Passes.TEXT | Passes.WORDS, str():
            return redact(value)
        case Passes.FIRST_LINE, str():
            return redact(value).partition("\n")[0]
        case Passes.SQL, str() if _SQL.match(value):
            return redact(value)
        case Passes.WORDS, list() if _is_words(value):
            return list(map(KnownSecrets([shlex.join(value)]).redact, value))
        case Passes(), _ if _is_scalar(value):
            return value
    return _withheld(value)


def _decision(decision: Json, payload: Json) -> Json:
    """Redact the guard's decision, whose text derives from the call or the prompt."""
    effects, matches = decision.get("effects", []), decision.get("matches", [])
    arguments = payload.get("tool_input")
    if isinstance(arguments, dict) and not (matches or decision.get("cause")):
        # Nothing can quote a file's contents, so spare them the search.
        arguments = [arguments.get(name) for name in input_fields(payload.get("tool_name"))]
    known = KnownSecrets(
        [
            *_strings([arguments, payload.get("prompt"), effects]),
            *(shlex.join([e.get("program") or "", *e["args"]]) for e in effects if e.get("args")),
        ]
    )
    derived = {
        "effects": [_effect(effect, known) for effect in effects],
        "matches": [_flat(match, redact, excerpt=known.redact_excerpt) for match in matches],
        **{name: _plain(decision.get(name), known.redact) for name in ("cause", "partly")},
    }
    return {
        name: derived[name] if name in derived else _plain(value, redact)
        for name, value in decision.items()
    }


def _effect(effect: Json, known: KnownSecrets) -> Json:
    # A command keeps its own surroundings, and should read as it does in `tool_input`.
    texts: dict[str, Clean] = {"prompt": _withheld, "command": redact}
    return _flat(effect, known.redact, kind=redact, text=texts.get(effect["kind"], known.redact))


def _flat(source: Json, clean: Clean, **by_name: Clean) -> Json:
    return {name: _plain(value, by_name.get(name, clean)) for name, value in source.items()}


def _plain(value: Any, clean: Clean) -> object:
    if isinstance(value, str):
        return clean(value)
    if _is_words(value):
        return list(map(clean, value))
    return value if _is_scalar(value) else _withheld(value)


def _is_words(value: object) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)


def _is_scalar(value: object) -> bool:
    """The comparison also rules out NaN, infinities and integers too big for a database."""
    return value is None or (isinstance(value, int | float) and abs(value) < 2**63)


def _withheld(value: object) -> Json:
    return {"withheld": sum(map(_own_size, _walk(value))) - 2 * isinstance(value, str)}


def _own_size(value: object) -> int:
    """Count a value's bytes as compact JSON in UTF-8, without its children or any escapes."""
    match value:
        case str():
            return len(value.encode(errors="surrogatepass")) + 2
        case dict():
            return max(2 * len(value) + 1, 2)
        case list():
            return max(len(value) + 1, 2)
        case int() if value.bit_length() > 64:  # Python refuses to print the longest.
            return value.bit_length() * 3 // 10
    return len(str(value))


def _strings(value: object) -> Iterator[str]:
    return (item for item in _walk(value) if isinstance(item, str))


def _walk(value: object) -> Iterator[object]:
    """Yield a value and all the keys and values inside it, without recursion."""
    pending = [value]
    while pending:
        yield (item := pending.pop())
        if isinstance(item, dict):
            pending += [*item, *item.values()]
        elif isinstance(item, list):
            pending += item
