"""The files that a prompt mentions as `@path`, read as Claude Code 2.1.358 reads them."""

from collector.effects.text.limits import LONGEST_PATH

# Besides a blank, these may stand before the `@`: full stops, commas and the like, in Chinese
# and Japanese. To Claude Code, a byte order mark is a blank.
OPENERS = "\u3002\u3001\uff1f\uff01"


def files_in(prompt: str) -> list[str]:
    text = " " + prompt.replace("\ufeff", " ")
    names, at = [], 0
    while (at := text.find("@", at) + 1) > 0:
        if text[at - 2].isspace() or text[at - 2] in OPENERS:
            names.append(_name(text[at : at + LONGEST_PATH]).partition("#")[0].strip())
    return list(filter(None, dict.fromkeys(names)))


def _name(rest: str) -> str:
    if rest.startswith('"'):
        return rest[1:].partition('"')[0]
    word = rest.split(None, 1)[0] if rest[:1].strip() else ""
    # It ends with its last ASCII letter, digit or underscore.
    signs = (each for each in set(word) if not (each.isascii() and each.isalnum()))
    return word.rstrip("".join(signs).replace("_", ""))
