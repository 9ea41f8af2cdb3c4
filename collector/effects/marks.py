"""Values are plain strings, in which a mark stands for whatever is not plain text.

The marks are Unicode noncharacters, which are set aside for a program's own use.
"""

STAR = "\ufdd0"  # An unquoted `*`, `?` and `[`.
ONE = "\ufdd1"
SET = "\ufdd2"
UNKNOWN = "\ufdd3"  # Any text: maybe none, maybe a whole path.
SOME = "\ufdd4"  # Some text that is not empty and has no slash, such as a date or a process id.
BELOW = "\ufdd5"  # Any number of folders.

WILDCARDS = STAR + ONE + SET
MARKS = WILDCARDS + UNKNOWN + SOME + BELOW

_ACTIVE = str.maketrans("*?[", WILDCARDS)
_SHOWN = str.maketrans(dict(zip(MARKS, ("*", "?", "[", "…", "…", "**"), strict=True)))
_DISARMED = str.maketrans(MARKS, "\ufffd" * len(MARKS))


def has(value: str, marks: str) -> bool:
    return not value.isascii() and any(mark in value for mark in marks)


def as_pattern(text: str) -> str:
    return text if text == "[" else text.translate(_ACTIVE)  # Alone, it is the program `test`.


def stem(name: str, trimmed: str) -> str:
    """`*.zip` without its ending names some files, where a bare star would name them all."""
    is_bare = trimmed != name and trimmed.rpartition("/")[2] == STAR != name.rpartition("/")[2]
    return trimmed[:-1] + SOME if is_bare else trimmed


def shown(value: str) -> str:
    return value if value.isascii() else value.translate(_SHOWN)


def unmarked(text: str) -> str:
    """Text from outside, which must not pass for a mark."""
    return text if text.isascii() else text.translate(_DISARMED)
