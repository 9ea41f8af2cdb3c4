"""What an expression stands for, as far as that is known."""

from __future__ import annotations

import os
import re

from collector.effects.text.limits import joined
from collector.effects.text.marks import CREDENTIAL, ENVIRONMENT, FETCHED, UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

PLACEHOLDER = re.compile(r"%[sd]|\{(\w*)\}")


class Value:
    __slots__ = ("cases", "items", "key", "name", "text")

    def __init__(
        self, text: str = UNKNOWN, name: str = "", items: list[Value] | None = None, key: str = ""
    ) -> None:
        self.text = text
        self.name = name  # Where it comes from, such as `os.path` or `requests.Session()`.
        self.items = items  # Of a list or a dictionary.
        self.key = key  # Its keyword in a call, or its key in a dictionary.
        self.cases: Sequence[Value] = ()  # What a loop's variable holds in each round.


NOTHING = Value()


def lifted(function: Callable[[list[Value]], Value], values: list[Value]) -> Value:
    """Apply `function` for each round. Nested loops advance together, so that work stays linear."""
    if not (rounds := max([len(value.cases) for value in values], default=0)):
        return function(values)
    columns = [value.cases or [value] for value in values]
    return either([function([cases[at % len(cases)] for cases in columns]) for at in range(rounds)])


def either(cases: list[Value]) -> Value:
    if len(cases) == 1:
        return cases[0]
    value = whole(cases)
    value.cases = [case.cases[0] if case.cases else case for case in cases]
    return value


def each(value: Value) -> Value:
    if value.items is None:
        return concealed(value)  # Of the environment, these are the names.
    return either([Value(item.key) if item.key else item for item in value.items])


def derived(values: list[Value]) -> Value:
    """Something unknown that is made from `values`, and so has come from where they have."""
    marks = {mark for value in values for mark in (FETCHED, ENVIRONMENT) if mark in value.text}
    return Value(UNKNOWN + "".join(sorted(marks)))


def obscured(values: list[Value], name: str) -> Value:
    """A part of a download is a download, but a part of the environment is not all of it."""
    return Value(derived(values).text.replace(ENVIRONMENT, ""), name)


def whole(values: list[Value]) -> Value:
    """All of `values` in another form. Unlike a test or a part of it, that shows a credential."""
    return Value(derived(values).text + CREDENTIAL * any(CREDENTIAL in v.text for v in values))


def concealed(value: Value) -> Value:
    """The value where it is only tested or counted, which shows no credential."""
    if CREDENTIAL not in value.text:
        return value
    return lifted(lambda one: Value(one[0].text.replace(CREDENTIAL, ""), one[0].name), [value])


def listed(values: list[Value]) -> Value:
    return Value(whole(values).text, items=values)


def keyed(key: str, value: Value) -> Value:
    return lifted(lambda one: Value(one[0].text, one[0].name, one[0].items, key), [value])


def item_at(values: list[Value]) -> Value:
    items, index = values[0].items or [], values[-1].text
    at = int(index) if index.isdecimal() and len(index) < 9 else len(items)
    return items[at] if at < len(items) and not items[at].key else NOTHING


def flattened(values: list[Value]) -> list[str]:
    """The texts of arguments and of the lists among them, without the options."""
    leaves = [
        item for value in values for item in ([value] if value.items is None else value.items)
    ]
    return [leaf.text for leaf in leaves if not leaf.key]


def added(values: list[Value]) -> Value:
    if any(value.items is not None for value in values):
        return listed([item for value in values for item in value.items or [value]])
    return Value(joined(value.text for value in values))


def below(values: list[Value]) -> Value:
    return Value(joined([os.path.join("", *flattened(values)) or "."]))


def filled(values: list[Value]) -> Value:
    """A template with its arguments put in, as by `%`, `format` and `sprintf`."""
    template, *rest = values or [NOTHING]
    in_order = flattened(rest)
    named = {str(at): text for at, text in enumerate(in_order)} | {v.key: v.text for v in rest}
    unused = iter(in_order)
    pieces = PLACEHOLDER.split(template.text)
    pieces[1::2] = [
        named.get(key, UNKNOWN) if key else next(unused, UNKNOWN) for key in pieces[1::2]
    ]
    return Value(joined(pieces))


def first_known(values: list[Value]) -> Value:
    return next((value for value in values if value.text != UNKNOWN), values[0])


OPERATORS = {"+": added, "/": below, "%": filled, "||": first_known}
