"""The checks from which the schema is built. Each error names the field, and says how to fix it."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

Check = Callable[[str, Any], None]  # It takes a key and its value, and raises `PolicyError`.
# PostgreSQL stores neither, and a lone surrogate cannot be signed as UTF-8.
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


class PolicyError(ValueError):
    """A rule or policy that cannot be used. `field` is the key at fault, such as "regex"."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class Unpublishable(PolicyError):
    """The rule must be fixed before it is published. If it already was, devices enforce it."""


class Shape:
    """The check of a JSON object: a check for each key that it may have, and the required keys."""

    def __init__(self, checks: Mapping[str, Check], required: Collection[str] = ()) -> None:
        self.checks, self.required = checks, required

    def __call__(self, name: str, value: object) -> None:
        if not isinstance(value, dict):
            raise PolicyError(name, f'"{name}" must be a JSON object. Write it in braces.')
        for field, check in self.checks.items():
            if field in value:
                check(field, value[field])
            elif field in self.required:
                raise PolicyError(field, f'"{field}" is missing from the {name}. Add it.')
        for field in value:
            if field not in self.checks:
                cure = f"Use only these: {', '.join(self.checks)}."
                message = f"The {name} has the unknown key {field!r:.60}. {cure}"
                raise PolicyError(str(field), message)


class Choice:
    """The check of a value that is one of some fixed words or, with `many`, a list of them."""

    def __init__(self, words: Collection[str], many: bool = False) -> None:
        self.words, self.many = words, many

    def __call__(self, field: str, value: object) -> None:
        if self.many:
            list_of(Choice(self.words))(field, value)
        elif not isinstance(value, str) or value not in self.words:
            raise _invalid(field, value, "one of " + ", ".join(f'"{w}"' for w in self.words))


def passes(check: Check, value: object) -> bool:
    try:
        check("", value)
    except PolicyError:
        return False
    return True


def must(be: str, holds: Callable[[Any], object]) -> Check:
    def check(field: str, value: object) -> None:
        if not holds(value):
            raise _invalid(field, value, be)

    return check


def _invalid(field: str, value: object, expected: str) -> PolicyError:
    shown = f"{value!r:.60}"
    if isinstance(value, list | dict):
        noun = "list" if isinstance(value, list) else "object"
        shown = f"this {noun}" if value else f"an empty {noun}"
    return PolicyError(field, f'"{field}" cannot be {shown}. Make it {expected}.')


def list_of(check_item: Check, may_be_empty: bool = False) -> Check:
    def check(field: str, value: object) -> None:
        if not isinstance(value, list) or not (value or may_be_empty):
            raise _invalid(
                field, value, "a list" if may_be_empty else "a list of at least one item"
            )
        for item in value:
            check_item(field, item)

    return check


def text(be: str, holds: Callable[[str], object]) -> Check:
    def check(field: str, value: object) -> None:
        if not isinstance(value, str) or not holds(value):
            raise _invalid(field, value, be)
        if _UNSTORABLE.search(value):
            raise PolicyError(field, f'"{field}" holds a NUL or half a character. Remove it.')

    return check


def matching(be: str, regex: str) -> Check:
    return text(be, lambda value: re.fullmatch(regex, value))


def whole_number(least: int, most: float = float("inf")) -> Check:
    be = f"a whole number from {least} " + (f"to {most:,}" if isinstance(most, int) else "up")
    return must(be, lambda value: type(value) is int and least <= value <= most)


TEXT = text("text that is not blank", str.strip)
ANY_TEXT = text("text", lambda value: True)
TEXTS = list_of(TEXT, may_be_empty=True)
BOOLEAN = must("true or false", lambda value: isinstance(value, bool))
OBJECT = must("a JSON object", lambda value: isinstance(value, dict))


def describe_json_error(error: json.JSONDecodeError) -> str:
    """Where the error is, and what. Python's own message names no comment or trailing comma."""
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if rest.startswith(("//", "/*", "#")):
        error = json.JSONDecodeError("a comment", error.doc, error.pos)
    elif rest.startswith(("}", "]")) and before.endswith(","):
        error = json.JSONDecodeError("a trailing comma", error.doc, len(before) - 1)
    return f"line {error.lineno}, column {error.colno} ({error.msg})"
