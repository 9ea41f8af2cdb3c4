"""The backslash escapes of `$'...'`, which `printf` and `echo -e` share."""

LETTERS = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))
HEX_WIDTHS = {"x": 2, "u": 4, "U": 8}
HEX_DIGITS = "0123456789abcdefABCDEF"


def unescape(text: str) -> str:
    pieces = []
    at = 0
    while (slash := text.find("\\", at)) >= 0:
        if text.startswith("x{", slash + 1):
            character, length = _braced(text, slash + 1)
        else:
            character, length = _escape(text[slash + 1 : slash + 10])
        pieces += [text[at:slash], character]
        at = slash + 1 + length
    result = "".join(pieces) + text[at:]
    try:  # Escaped bytes may spell a character together.
        return result.encode(errors="surrogateescape").decode(errors="surrogateescape")
    except UnicodeEncodeError:
        return result


def _escape(ahead: str) -> tuple[str, int]:
    """Decode what follows a backslash. Return the character, and the length of its escape."""
    letter = ahead[:1]
    if letter in LETTERS:
        return LETTERS[letter], 1
    if digits := _leading(ahead[:3], "01234567"):
        return _byte(int(digits, 8)), len(digits)
    if digits := _leading(ahead[1 : 1 + HEX_WIDTHS.get(letter, 0)], HEX_DIGITS):
        code = int(digits, 16)
        if code > 0x7FFFFFFF:  # Bash writes nothing for these.
            return "", 1 + len(digits)
        is_character = code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF
        character = _byte(code) if letter == "x" else chr(code if is_character else 0xFFFD)
        return character, 1 + len(digits)
    if letter == "c" and len(ahead) > 1:
        control = "\x7f" if ahead[1] == "?" else chr(ord(ahead[1]) & 0x1F)
        return control, 3 if ahead.startswith("c\\\\") else 2
    return "\\", 0


def _braced(text: str, start: int) -> tuple[str, int]:
    """`x{41}` takes any number of digits, and keeps the last two."""
    end = start + 2
    while end < len(text) and text[end] in HEX_DIGITS:
        end += 1
    code = int(text[start + 2 : end][-2:] or "0", 16)
    return _byte(code), (end + 1 if text.startswith("}", end) else end) - start


def _byte(code: int) -> str:
    """The byte as Python decodes it in a file name."""
    return bytes([code & 0xFF]).decode(errors="surrogateescape")


def _leading(text: str, alphabet: str) -> str:
    return text[: len(text) - len(text.lstrip(alphabet))]
