"""The backslash escapes of `$'...'`, which `printf` and `echo -e` share."""

LETTERS = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))
HEX_WIDTHS = {"x": 2, "u": 4, "U": 8}


def unescape(text: str) -> str:
    pieces = []
    at = 0
    while (slash := text.find("\\", at)) >= 0:
        character, length = _escape(text[slash + 1 : slash + 10])
        pieces += [text[at:slash], character]
        at = slash + 1 + length
    return "".join(pieces) + text[at:]


def _escape(ahead: str) -> tuple[str, int]:
    """The character that a backslash makes of what follows, and how much of it is used."""
    letter = ahead[:1]
    if letter in LETTERS:
        return LETTERS[letter], 1
    if digits := _leading(ahead[:3], "01234567"):
        return chr(int(digits, 8) & 0xFF), len(digits)
    if digits := _leading(ahead[1 : 1 + HEX_WIDTHS.get(letter, 0)], "0123456789abcdefABCDEF"):
        return chr(min(int(digits, 16), 0x10FFFF)), 1 + len(digits)
    if letter == "c" and len(ahead) > 1:
        return chr(ord(ahead[1]) & 0x1F), 2
    return "\\", 0


def _leading(text: str, alphabet: str) -> str:
    return text[: len(text) - len(text.lstrip(alphabet))]
