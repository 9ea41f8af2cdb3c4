"""Reading `[[ ... ]]`. Its grammar is not checked, as only the words in it can run anything."""

from __future__ import annotations

from collector.shell.simple import SimpleReader
from collector.shell.syntax import Test, Word


def read_condition(reader: SimpleReader) -> Test:
    """Read what follows `[[`, and the closer."""
    words = []
    operands: list[str] = []  # Of this comparison: anywhere but second, `=~` is a plain word.
    while reader.skip_lines() and (keyword := reader.keyword()) != "]]":
        if len(operands) == 1 and not _is_unary(operands[0]) and reader.take_keyword("=~"):
            words.append(_regex(reader))
            operands += ("=~", "")
        elif word := reader.word():
            words.append(word)
            operands += [keyword] if operands or keyword != "!" else []
        elif operator := reader.take_any(("<", ">")):
            operands.append(operator)
        elif reader.take_any(("&&", "||", "(", ")")):
            operands = []
        elif not reader.take_any(("|",)):  # A pattern's alternatives in zsh: `(yes|y)`.
            break
    reader.expect("]]")
    return Test(words)


def _regex(reader: SimpleReader) -> Word:
    """Read what follows `=~`, where parentheses and bars are part of the word."""
    reader.skip_blanks()
    parts = reader.word()
    while opener := reader.take_any(("(", "|")):
        parts += (reader.enclosed("(", ")") if opener == "(" else []) + reader.word()
    return parts


def _is_unary(word: str) -> bool:
    return len(word) == 2 and word[0] == "-" and word[1] in "abcdefghknoprstuvwxzGLNORS"
