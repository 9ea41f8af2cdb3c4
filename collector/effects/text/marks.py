"""Values are plain strings, in which a mark stands for whatever is not plain text.

The marks are Unicode noncharacters, which are set aside for a program's own use.
"""

STAR = "\ufdd0"  # An unquoted `*`, `?` and `[`.
ONE = "\ufdd1"
SET = "\ufdd2"
UNKNOWN = "\ufdd3"  # Any text: maybe none, maybe a whole path.
SOME = "\ufdd4"  # Some text that is not empty and has no slash, such as a date or a process id.
BELOW = "\ufdd5"  # Any number of folders.

# These stand for no text. They travel with a value, and say where it came from.
FETCHED = "\ufdd6"  # From another machine.
ENVIRONMENT = "\ufdd7"  # A list of all variables.
CREDENTIAL = "\ufdd8"  # A token or a password.
OURS = "\ufdd9"  # The id of one of Hookwatch's processes.

WILDCARDS = STAR + ONE + SET
ORIGINS = FETCHED + ENVIRONMENT + CREDENTIAL + OURS
MARKS = WILDCARDS + UNKNOWN + SOME + BELOW + ORIGINS

_ACTIVE = str.maketrans("*?[", WILDCARDS)
_ANONYMOUS = str.maketrans("", "", ORIGINS)
_SHOWN = str.maketrans(WILDCARDS + UNKNOWN + SOME, "*?[……", ORIGINS)
_DISARMED = str.maketrans(MARKS, "\ufffd" * len(MARKS))


def has(value: str, marks: str) -> bool:
    return not value.isascii() and any(mark in value for mark in marks)


def as_pattern(text: str) -> str:
    return text if text == "[" else text.translate(_ACTIVE)  # Alone, it is the program `test`.


def stem(name: str, trimmed: str) -> str:
    """`*.zip` without its ending names some files, where a bare star would name them all."""
    is_bare = trimmed != name and trimmed.rpartition("/")[2] == STAR != name.rpartition("/")[2]
    return trimmed[:-1] + SOME if is_bare else trimmed


def origins(value: str) -> str:
    return "" if value.isascii() else "".join(mark for mark in ORIGINS if mark in value)


def without_origins(value: str) -> str:
    return value if value.isascii() else value.translate(_ANONYMOUS)


def is_download(value: str) -> bool:
    """Whether all of the value came from the network, unlike `tool-$VERSION`."""
    return FETCHED in value and not value.strip().strip(UNKNOWN + ORIGINS)


def shown(value: str) -> str:
    return value if value.isascii() else value.translate(_SHOWN).replace(BELOW, "**")


def unmarked(text: str) -> str:
    """Text from outside, which must not pass for a mark."""
    return text if text.isascii() else text.translate(_DISARMED)
