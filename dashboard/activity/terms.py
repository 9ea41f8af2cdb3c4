"""What was typed in the search box, as the pieces of text that an action must all have."""

import re

SHORTEST = 3  # The index holds trigrams.

_QUOTED = re.compile(r"""(?<!\S)(?:"([^"]+)"|'([^']+)'|\u201c([^\u201d]+)\u201d)(?!\S)""")


def folded(text: str) -> str:
    return " ".join(text.casefold().split())


def terms_of(typed: str) -> list[str]:
    """Words may come in any order, quotes hold a phrase together, and * stands for anything.

    Each term is a part of what was typed, so any part of a command finds that command.
    """
    typed = folded(typed)
    terms = []
    for place, piece in enumerate(_QUOTED.split(typed)):
        if piece and place % (_QUOTED.groups + 1):
            terms.append(piece)
        elif piece:
            terms += [word for part in piece.split("*") for word in _words(part)]
    return list(dict.fromkeys(filter(None, terms or [typed])))


def _words(text: str) -> list[str]:
    """A word that is too short for the index takes in the blanks around it, if that is enough."""
    words = []
    for word in re.finditer(r"\S+", text):
        padded = text[max(word.start() - 1, 0) : word.end() + 1]
        words.append(padded if len(word[0]) < SHORTEST <= len(padded) else word[0])
    return words
