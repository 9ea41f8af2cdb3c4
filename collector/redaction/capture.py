"""Turn a hook payload into the event that leaves the device.

Everything is redacted whole and only then trimmed, so a cut cannot expose half of a secret.
"""

import json
import re
import shlex
from collections.abc import Callable, Iterator
from typing import Any

from collector.agents.claude.refusals import read_refusal
from collector.redaction.calls import CallTexts, Finder
from collector.redaction.commands.cleaning import redact_prose, withheld
from collector.redaction.fields import EVENT, IDENTIFIERS, Fields, Passes, input_fields
from collector.redaction.fragments import KnownSecrets
from collector.redaction.levels import COMMANDS, OUTPUTS, PROMPTS
from collector.redaction.secrets import mask, merge, redact
from collector.redaction.trimming import CUT, MAX_EFFECTS, NAMES, trim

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


def capture(
    payload: Json, context: Json, level: str = COMMANDS, by_value: Finder | None = None
) -> Json:
    """Apply the allow-list, redact, add the device's context, and fit the size limit.

    `by_value` finds the secrets that this machine knows, whatever their form.
    """
    withholds = level != OUTPUTS
    texts = CallTexts(payload, withholds=withholds, by_value=by_value)
    event = _select_call(payload, EVENT, texts)
    if isinstance(calls := payload.get("tool_calls"), list):
        event["tool_calls"] = [
            _batch_entry(call, CallTexts(call, withholds=withholds, by_value=by_value))
            if isinstance(call, dict)
            else _withheld(call)
            for call in calls
        ]
    for name in payload.keys() & _ALSO.get(level, ()):
        event[name] = _as_text(payload[name], _secrets_of(payload, texts))
    event["hookwatch"] = _flat(context, redact)
    if isinstance(decision := context.get("decision"), dict):
        event["hookwatch"]["decision"] = _decision(decision, payload, texts, level)
    for name in context.keys() & {"ruling", "report"}:
        event["hookwatch"][name] = _flat(context[name], redact_prose)
    return trim(_without(by_value, event) if by_value else event)


def _without(find: Finder, value: Any) -> Any:
    """Redact what `find` finds in each text of an event, but for its ids and verdicts."""
    if isinstance(value, dict):
        return {k: each if k in NAMES else _without(find, each) for k, each in value.items()}
    if isinstance(value, list):
        return [_without(find, each) for each in value]
    return mask(value, merge(find(value))) if isinstance(value, str) else value


def _secrets_of(call: Json, texts: CallTexts) -> KnownSecrets:
    return texts.known_secrets(_strings(call.get("tool_input")))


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
    clean = known.redact(redact_prose(text[: LONGEST_ADDED + _MARGIN]))
    return clean if len(text) <= LONGEST_ADDED + _MARGIN else clean[:-_MARGIN] + CUT


def _select_call(call: Json, fields: Fields, texts: CallTexts) -> Json:
    selected = _select(call, {**fields, "tool_input": input_fields(call.get("tool_name"))}, texts)
    selected.pop("refusal", None)  # Only we say that a call was refused.
    for name in call.keys() & fields.keys():
        if fields[name] is Passes.FIRST_LINE and isinstance(call[name], str):
            selected[name] = _first_line(_quotation(call[name], call, texts))
    return selected


def _batch_entry(call: Json, texts: CallTexts) -> Json:
    entry = _select_call(call, IDENTIFIERS, texts)
    if refusal := read_refusal(call.get("tool_response")):
        by, reason = refusal[0], _quotation(refusal[1], call, texts)
        # Our decision says the rest, and a file that only starts with our words is not sent.
        entry["refusal"] = {
            "by": by,
            "reason": _first_line(reason) if by == "hookwatch" else reason,
        }
    return entry


def _quotation(text: str, call: Json, texts: CallTexts) -> str:
    """Clean an error or a reason, which may quote the call."""
    return _secrets_of(call, texts).redact(texts.quotation(text))


def _first_line(text: str) -> str:
    return text.partition("\n")[0]


def _select(source: Json, fields: Fields, texts: CallTexts) -> Json:
    return {redact(name): _field(value, fields.get(name), texts) for name, value in source.items()}


def _field(value: object, passes: Passes | Fields | None, texts: CallTexts) -> object:
    match passes, value:
        case dict(), dict():
            return _select(value, passes, texts)
        case Passes.COMMAND, str():
            return texts.command(value).text
        case Passes.COMMAND, list() if _is_words(value):
            run = {"args": value, "source": shlex.join(value)}
            return list(map(texts.known_secrets([]).redact, texts.arguments(run)))
        case Passes.TEXT | Passes.WORDS, str():
            return redact(value)
        case Passes.SQL, str() if _SQL.match(value):
            return redact_prose(value)
        case Passes.WORDS, list() if _is_words(value):
            return list(map(KnownSecrets([shlex.join(value)]).redact, value))
        case Passes(), _ if _is_scalar(value):
            return value
    return _withheld(value)


def _decision(decision: Json, payload: Json, texts: CallTexts, level: str) -> Json:
    """Redact the guard's decision, whose text derives from the call or the prompt."""
    every_effect, matches = decision.get("effects", []), decision.get("matches", [])
    effects = every_effect[: MAX_EFFECTS + 1]  # With one too many, the event is marked as trimmed.
    if decision.get("partly"):  # After an unclosed quote, the guard takes any text for commands.
        effects = [each for each in effects if not texts.withholds_all_of(each.get("source", ""))]
    arguments = payload.get("tool_input")
    if isinstance(arguments, dict) and not (matches or decision.get("cause")):
        # Nothing can quote a file's contents, so spare them the search.
        arguments = [arguments.get(name) for name in input_fields(payload.get("tool_name"))]
    commands = [texts.command(each["text"]) for each in effects if each["kind"] == "command"]
    known = texts.known_secrets(
        _strings([arguments, payload.get("prompt"), every_effect]),
        (shlex.join([e.get("program") or "", *e["args"]]) for e in effects if e.get("args")),
    )
    sources = [effect["source"] for effect in every_effect if "source" in effect]
    sent = {command.original for command in commands}
    unsent = [text for text in _unsent(payload) if text not in sent] if matches else []

    def excerpt(text: str) -> str:
        return known.redact_excerpt(texts.excerpt(text, sources, unsent))

    def clean_match(match: Json) -> Json:
        is_private = match.get("quotes_prompt") and level not in _ALSO
        rest = {name: value for name, value in match.items() if name != "quotes_prompt"}
        return _flat(rest, redact, excerpt=withheld if is_private else excerpt)

    def cause(text: str) -> str:
        return known.redact(texts.quotation(text))

    derived = {
        "effects": [_effect(effect, known, texts) for effect in effects],
        "matches": list(map(clean_match, matches)),
        **{name: _plain(decision.get(name), cause) for name in ("cause", "partly")},
    }
    return {
        name: derived[name] if name in derived else _plain(value, redact)
        for name, value in decision.items()
    }


def _unsent(call: Json) -> Iterator[str]:
    """The texts in a call's input that are not on the allow-list, such as a file's contents."""
    given, allowed = call.get("tool_input"), input_fields(call.get("tool_name"))
    if isinstance(given, dict):
        yield from _strings([value for name, value in given.items() if name not in allowed])


def _effect(effect: Json, known: KnownSecrets, texts: CallTexts) -> Json:
    # A command keeps its own surroundings, and should read as it does in `tool_input`.
    by_kind: dict[str, Clean] = {
        "prompt": _withheld,
        "command": lambda text: texts.command(text).text,
    }
    return _flat(
        effect | ({"args": texts.arguments(effect)} if effect.get("args") else {}),
        known.redact,
        kind=redact,
        text=by_kind.get(effect["kind"], known.redact),
        source=lambda source: known.redact(texts.source(source)),
    )


def _flat(source: Json, clean: Clean, /, **by_name: Clean) -> Json:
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
