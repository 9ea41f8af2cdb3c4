"""Brace expansion: `a{b,c}` and `{1..3}`."""

from __future__ import annotations

from collector.shell import MAX_DEPTH, ShellError
from collector.shell.syntax import Computed, Part, Text, Word

MAX_WORDS = 4096
MAX_PARTS = 1 << 20
LONGEST_RANGE = 32


def expand_braces(word: Word) -> list[Word]:
    if not any(isinstance(part, Text) and not part.quoted and "{" in part.value for part in word):
        return [word]
    # One entry for each open brace. It holds, for each item so far, the words that it stands for.
    stack: list[list[list[Word]]] = [[[[]]]]
    for token in _tokens(word):
        if token == "{":
            if len(stack) > MAX_DEPTH:
                raise ShellError(f"the command is nested more than {MAX_DEPTH} levels deep")
            stack.append([[[]]])
        elif token == "," and len(stack) > 1:
            stack[-1].append([[]])
        elif token == "}" and len(stack) > 1:
            _append(stack[-2][-1], _closed(stack.pop()))
        else:
            _append(stack[-1][-1], [[Text(token, False) if isinstance(token, str) else token]])
    while len(stack) > 1:
        for position, item in enumerate(stack.pop()):
            _append(stack[-1][-1], [[Text("," if position else "{", False)]])
            _append(stack[-1][-1], item)
    return stack[0][0]


def _tokens(word: Word) -> list[Part | str]:
    tokens: list[Part | str] = []
    for part in word:
        if isinstance(part, Text) and not part.quoted:
            text = part.value
            for character in "{,}":
                text = text.replace(character, f"\0{character}\0")
            tokens += filter(None, text.split("\0"))
        else:
            tokens.append(part)
    return tokens


def _append(words: list[Word], endings: list[Word]) -> None:
    if len(endings) == 1:
        for word in words:
            word += endings[0]
    else:
        words[:] = [word + ending for word in words for ending in endings]
    if len(words) > MAX_WORDS or len(words) * len(words[0]) > MAX_PARTS:
        raise ShellError(f"the command has braces that expand to more than {MAX_WORDS:,} words")


def _closed(items: list[list[Word]]) -> list[Word]:
    words = [word for item in items for word in item]
    if len(items) > 1:
        return words
    only = words[0][0] if len(words) == len(words[0]) == 1 else None
    if isinstance(only, Text) and not only.quoted and (steps := _range(only.value)):
        return steps
    return [[Text("{", False), *word, Text("}", False)] for word in words]


def _range(text: str) -> list[Word]:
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
        return [[Text(chr(value), False)] for value in values]
    if len(values) > LONGEST_RANGE:
        return [[Computed([])]]  # One number is as good as another.
    padded = any(len(bound) > 1 and bound[0] == "0" for bound in (first, last))
    width = max(len(first), len(last)) if padded else 0
    return [[Text(str(value).zfill(width), False)] for value in values]


def _is_number(text: str) -> bool:
    return len(text) < 19 and text.removeprefix("-").isdigit()
