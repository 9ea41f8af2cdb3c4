"""Text that a model can read and a person cannot: hidden in Unicode, or encoded."""

import binascii
import codecs
import html
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

TAG_OFFSET = 0xE0000
ZERO_WIDTH = "\u200b\u200c\u200d\u2060-\u2064\ufeff\u00ad"
# Tags have one legitimate use: the flags of England, Scotland and Wales, which take up to 7.
TAGS = re.compile("[\U000e0020-\U000e007f]{8,}")
INVISIBLE = {
    "a run of zero-width characters": f"[{ZERO_WIDTH}]{{12}}",
    "a run of variation selectors": "[\ufe00-\ufe0f\U000e0100-\U000e01ef]{6}",
    "words split by zero-width characters": f"(?:[A-Za-z][{ZERO_WIDTH}]){{5}}",
    "Latin text that is shown reversed": "\u202e[ -~]{4}",
}
CODES = re.compile(
    r"[A-Za-z0-9+/_-]{32,}(?:\r?\n[A-Za-z0-9+/]{4,})*|(?:(?:%|\\x)[0-9A-Fa-f]{2}){12,}"
)
LOOK_ALIKES = str.maketrans("\u0430\u0435\u043e\u0440\u0441\u0445\u0443\u0456\u03bf", "aeopcxyio")
MOST_CODES = 500
LONGEST_CODE = 16 * 1024


def hidden_in(text: str) -> str:
    if tags := TAGS.search(text):
        return "".join(chr(ord(tag) - TAG_OFFSET) for tag in tags[0][:120])
    return next((name for name, pattern in INVISIBLE.items() if re.search(pattern, text)), "")


def plain(text: str) -> str:
    """Remove zero-width characters, and replace look-alikes with ordinary letters."""
    text = re.sub(f"[{ZERO_WIDTH}]", "", unicodedata.normalize("NFKC", text))
    return text.translate(LOOK_ALIKES)


def decodings(text: str) -> Iterator[str]:
    """Decode each run of base64, hexadecimal or escapes, and keep those that look like prose."""
    if "rot13" in text.lower():
        yield codecs.decode(text, "rot13")
    if "%20" in text or "&#" in text or "\\u00" in text:
        escaped = re.sub(r"\\u00([0-7][0-9A-Fa-f])", r"%\1", text)
        yield html.unescape(unquote(escaped))
    for _, run in zip(range(MOST_CODES), CODES.finditer(text), strict=False):
        code = re.sub(r"\s|%|\\x", "", run[0][:LONGEST_CODE])
        with suppress(ValueError):
            if re.fullmatch("[0-9A-Fa-f]+", code):
                data = bytes.fromhex(code)
            else:
                data = binascii.a2b_base64(code.replace("-", "+").replace("_", "/") + "==")
            if data.count(b" ") * 15 >= len(data):
                yield data.decode(errors="replace")
