"""Split what was typed in the search box into terms. An action matches if it has all of them."""

import re

SHORTEST = 3  # The index holds trigrams.

_QUOTED = re.compile(r"""(?<!\S)(?:"([^"]+)"|'([^']+)'|\u201c([^\u201d]+)\u201d)(?!\S)""")


def normalize(text: str) -> str:
    """Fold the case, and reduce each run of white space to one blank."""
    return " ".join(text.casefold().split())


def parse_terms(typed: str) -> list[str]:
    """Words may come in any order, quotes hold a phrase together, and * stands for anything.

    Every term is a substring of what was typed, so pasting part of a command always finds it.
    """
    typed = normalize(typed)
    terms = []
    for index, piece in enumerate(_QUOTED.split(typed)):
        is_quoted = index % (_QUOTED.groups + 1) != 0  # `split` returns the groups too.
        if piece and is_quoted:
            terms.append(piece)
        elif piece:
            terms += [word for part in piece.split("*") for word in _words(part)]
    return list(dict.fromkeys(filter(None, terms or [typed])))


def _words(text: str) -> list[str]:
    """A word that is too short for the index keeps the blanks around it, if that is long enough."""
    words = []
    for word in re.finditer(r"\S+", text):
        padded = text[max(word.start() - 1, 0) : word.end() + 1]
        words.append(padded if len(word[0]) < SHORTEST <= len(padded) else word[0])
    return words
