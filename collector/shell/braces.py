"""Brace expansion: `a{b,c}` and `{1..3}`."""

from collector.shell import MAX_DEPTH, TOO_DEEP, ShellError
from collector.shell.syntax import Computed, Part, Text, Word, joined

MAX_WORDS = 4096
MAX_CHARACTERS = 1 << 20
MAX_STEPS = 1 << 20
LONGEST_RANGE = 32
TOO_MANY = f"the command has braces that expand to more than {MAX_WORDS:,} words or 1 MiB"
MAKES_SYNTAX = "the command has braces that put an expansion together"


def expand_braces(word: Word) -> list[Word]:
    if not any("{" in _plain(part) for part in word):
        return [word]
    parts = _split(word)
    marks = [_plain(part) for part in parts]
    if not any(mark == "," or ".." in mark for mark in marks):
        return [word]
    if marks.count("{") * len(marks) > MAX_STEPS:  # Each may be followed to the end of the word.
        raise ShellError(TOO_MANY)
    try:
        words = _expand(parts, 0, LONGEST_RANGE)
    except ShellError:  # Short ranges multiply, as in `{1..20}/{1..20}/{1..20}`.
        words = _expand(parts, 0, longest_range=1)
    if "$" in "".join(marks):
        for expanded in words:
            _check_dollars(expanded)
    return [joined(expanded) for expanded in words]


def some_expansions(word: Word) -> list[Word]:
    """For a word with too many expansions: a few, among which each alternative appears."""
    words: list[Word] = [[]]
    outer: list[tuple[list[Word], list[Word]]] = []  # What precedes each open brace, and its items.
    for part in _split(word):
        mark = _plain(part)
        if mark == "{":
            outer.append((words, []))
            words = [[]]
        elif mark == "," and outer:
            outer[-1][1].extend(words)
            words = [[]]
        elif mark == "}" and outer:
            starts, items = outer.pop()
            # A range stands for any name. Braces with neither a range nor a comma are only text.
            first, *others = items + words if items else [[Computed(words[0])]]
            words = [start + first for start in starts] + [starts[0] + other for other in others]
        else:
            for start in words:
                start.append(part)
    return [joined(expanded) for expanded in words]


def _plain(part: Part) -> str:
    return part.value if isinstance(part, Text) and not part.quoted else ""


def _split(word: Word) -> Word:
    """Give each unquoted brace and comma a part of its own."""
    parts: Word = []
    for part in word:
        if text := _plain(part):
            for character in "{,}":
                text = text.replace(character, f"\0{character}\0")
            parts += [Text(piece, False) for piece in text.split("\0") if piece]
        else:
            parts.append(part)
    return parts


def _expand(parts: Word, depth: int, longest_range: int) -> list[Word]:
    if depth > MAX_DEPTH:
        raise ShellError(TOO_DEEP)
    marks = [_plain(part) for part in parts]
    words: list[Word] = [[]]
    done = 0
    for start, mark in enumerate(marks):
        if mark != "{" or start < done or (start == done and marks[start + 1 : start + 2] == ["}"]):
            continue
        if bounds := _bounds(marks, start):
            words = _product(words, [parts[done:start]])
            words = _product(words, _alternatives(parts, bounds, depth, longest_range))
            done = bounds[-1] + 1
    return _product(words, [parts[done:]])


def _bounds(marks: list[str], start: int) -> list[int]:
    """Where a group's braces and commas are. As in bash, no `}` counts before a `,` or `..`."""
    bounds, level, dotted = [start], 0, False
    for at in range(start + 1, len(marks)):
        mark = marks[at]
        if mark == "{":
            level += 1
        elif level:
            level -= 1 if mark == "}" else 0
        elif mark == ",":
            bounds.append(at)
        elif mark == "}" and (dotted or len(bounds) > 1):
            return [*bounds, at]
        elif ".." in (mark[:-1] if marks[at + 1 : at + 2] == ["}"] else mark):
            dotted = True
    return []


def _alternatives(parts: Word, bounds: list[int], depth: int, longest_range: int) -> list[Word]:
    inside = parts[bounds[0] + 1 : bounds[-1]]
    if not any(isinstance(part, Text) and "," in part.value for part in inside):
        steps = _range(_plain(inside[0]), longest_range) if len(inside) == 1 else []
        return steps or [parts[bounds[0] : bounds[-1] + 1]]
    words: list[Word] = []
    size = 0
    for number, end in enumerate(bounds[1:]):
        more = _expand(parts[bounds[number] + 1 : end], depth + 1, longest_range)
        words += more
        size += _size(more)
        _check_size(len(words), size)
    return words


def _product(words: list[Word], endings: list[Word]) -> list[Word]:
    if endings == [[]]:
        return words
    size = _size(words) * len(endings) + _size(endings) * len(words)
    _check_size(len(words) * len(endings), size)
    return [word + ending for word in words for ending in endings]


def _size(words: list[Word]) -> int:
    """An estimate of the memory used. Each part costs 8 bytes on top of its text."""
    parts = [part for word in words for part in word]
    return 8 * len(parts) + sum(len(part.value) for part in parts if isinstance(part, Text))


def _check_size(words: int, characters: int) -> None:
    if words > MAX_WORDS or characters > MAX_CHARACTERS:
        raise ShellError(TOO_MANY)


def _check_dollars(word: Word) -> None:
    """Braces are expanded first, so `{$,}HOME` names a variable."""
    for at, part in enumerate(word[1:]):
        if _plain(word[at]).endswith("$") and _plain(part)[:1] not in ("", ",", "}", "/", "."):
            raise ShellError(MAKES_SYNTAX)


def _range(text: str, longest: int) -> list[Word]:
    first, _, rest = text.partition("..")
    last, _, step = rest.partition("..")
    if not text.isascii() or (step and not _is_number(step)):
        return []
    letters = len(first) == len(last) == 1 and (first + last).isalpha()
    if not (letters or (_is_number(first) and _is_number(last))):
        return []
    start, end = (ord(first), ord(last)) if letters else (int(first), int(last))
    direction = 1 if start <= end else -1
    values = range(start, end + direction, direction * (abs(int(step or 1)) or 1))
    if letters:
        if ord("`") in values or ord("\\") in values:
            raise ShellError(MAKES_SYNTAX)
        return [[Text(chr(value), False)] for value in values]
    if len(values) > longest:
        return [[Computed([])]]  # A long range becomes one word for any number.
    padded = any(
        bound.removeprefix("-").startswith("0") and bound not in ("0", "-0")
        for bound in (first, last)
    )
    width = max(len(first), len(last)) if padded else 0
    return [[Text(str(value).zfill(width), False)] for value in values]


def _is_number(text: str) -> bool:
    return len(text) < 19 and (text[1:] if text.startswith(("-", "+")) else text).isdigit()
