"""The value of an expression, as far as it is known, and functions that combine values."""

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
        self.items = items  # The members, if it is a list or a dictionary.
        self.key = key  # Its keyword in a call, or its key in a dictionary.
        self.cases: Sequence[Value] = ()  # What a loop's variable holds in each round.


NOTHING = Value()


def per_case(function: Callable[[list[Value]], Value], values: list[Value]) -> Value:
    """Apply `function` once for each round of a loop. Nested loops advance together."""
    if not (rounds := max([len(value.cases) for value in values], default=0)):
        return function(values)
    columns = [value.cases or [value] for value in values]
    return one_of([function([cases[at % len(cases)] for cases in columns]) for at in range(rounds)])


def one_of(cases: list[Value]) -> Value:
    if len(cases) == 1:
        return cases[0]
    value = converted(cases)
    value.cases = [case.cases[0] if case.cases else case for case in cases]
    return value


def each(value: Value) -> Value:
    if value.items is None:
        return as_tested(value)  # Iterating over the environment gives only names.
    return one_of([Value(item.key) if item.key else item for item in value.items])


def derived(values: list[Value]) -> Value:
    """An unknown value that is made from `values`, and keeps their origins."""
    marks = {mark for value in values for mark in (FETCHED, ENVIRONMENT) if mark in value.text}
    return Value(UNKNOWN + "".join(sorted(marks)))


def part_of(values: list[Value], name: str) -> Value:
    """An unknown part of `values`. It is still a download, but no longer the whole environment."""
    return Value(derived(values).text.replace(ENVIRONMENT, ""), name)


def converted(values: list[Value]) -> Value:
    """All of `values` in another form, which still exposes any credential in them."""
    is_secret = any(CREDENTIAL in value.text for value in values)
    return Value(derived(values).text + (CREDENTIAL if is_secret else ""))


def as_tested(value: Value) -> Value:
    """The value as used in a test or a count, which cannot expose a credential."""
    if CREDENTIAL not in value.text:
        return value
    return per_case(lambda one: Value(one[0].text.replace(CREDENTIAL, ""), one[0].name), [value])


def listed(values: list[Value]) -> Value:
    return Value(converted(values).text, items=values)


def keyed(key: str, value: Value) -> Value:
    return per_case(lambda one: Value(one[0].text, one[0].name, one[0].items, key), [value])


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
