"""Small checks that a format is built from. Each names the field at fault, and the cure."""

import re
from collections.abc import Callable, Collection
from typing import Any

Check = Callable[[str, Any], None]


class PolicyError(ValueError):
    """A rule or policy that cannot be used. `field` is the key at fault, such as "regex"."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class Unpublishable(PolicyError):
    """The rule must be mended before it is published. If it already was, devices enforce it."""


class SecretInRule(Unpublishable):
    """The rule would work, but it must not be published, because everyone could read it."""


def passes(check: Check, value: object) -> bool:
    try:
        check("", value)
    except PolicyError:
        return False
    return True


def check_object(
    name: str, value: object, checks: dict[str, Check], optional: Collection[str]
) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise PolicyError(name, f'"{name}" must be a JSON object. Write it in braces.')
    for field, check in checks.items():
        if field in value:
            check(field, value[field])
        elif field not in optional:
            raise PolicyError(field, f'"{field}" is missing from the {name}. Add it.')
    for field in value:
        if field not in checks:
            known = ", ".join(checks)
            message = f"The {name} has the unknown key {field!r:.60}. Use only these: {known}."
            raise PolicyError(str(field), message)
    return value


def must(be: str, holds: Callable[[Any], object]) -> Check:
    def check(field: str, value: Any) -> None:
        if not holds(value):
            raise PolicyError(field, f'"{field}" cannot be {_shown(value)}. Make it {be}.')

    return check


def _shown(value: object) -> str:
    if isinstance(value, list | dict):
        return (
            f"{'this' if value else 'an empty'} {'list' if isinstance(value, list) else 'object'}"
        )
    return f"{value!r:.60}"


def one_of(choices: Collection[str]) -> Check:
    listed = ", ".join(f'"{choice}"' for choice in choices)
    return must(f"one of {listed}", lambda value: isinstance(value, str) and value in choices)


def list_of(check_item: Check, may_be_empty: bool = False) -> Check:
    be = "a list" if may_be_empty else "a list of at least one item"
    check_list = must(be, lambda value: isinstance(value, list) and (value or may_be_empty))

    def check(field: str, value: Any) -> None:
        check_list(field, value)
        for item in value:
            check_item(field, item)

    return check


def text(be: str, holds: Callable[[str], object]) -> Check:
    check_text = must(be, lambda value: isinstance(value, str) and holds(value))

    def check(field: str, value: Any) -> None:
        check_text(field, value)
        # PostgreSQL stores neither, and a lone surrogate cannot be signed as UTF-8.
        if re.search(r"[\x00\ud800-\udfff]", value):
            raise PolicyError(field, f'"{field}" holds a NUL or half a character. Remove it.')

    return check


def shaped(be: str, regex: str) -> Check:
    return text(be, lambda value: re.fullmatch(regex, value))


def object_of(checks: dict[str, Check], required: Collection[str] = ()) -> Check:
    def check(field: str, value: Any) -> None:
        check_object(field, value, checks, optional=checks.keys() - set(required))

    return check


TEXT = text("text that is not blank", str.strip)
ANY_TEXT = text("text", lambda value: True)
TEXTS = list_of(TEXT, may_be_empty=True)
BOOLEAN = must("true or false", lambda value: isinstance(value, bool))
