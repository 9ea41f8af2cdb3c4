"""What each kind of program does with its arguments, and with its input."""

from __future__ import annotations

import re
from itertools import dropwhile
from typing import TYPE_CHECKING

from collector.redaction.commands import programs
from collector.redaction.commands.edits import substituted
from collector.redaction.commands.syntax import Word
from collector.redaction.commands.uses import LANGUAGES, Use, unclosed_use, union

if TYPE_CHECKING:
    from collector.redaction.commands.flow import Flow

_ECHO_FLAGS = re.compile(r"-[neEr]{1,3}|--")
_BARE_FORMAT = re.compile(r"(?:%[-\d.]*+[a-z]|\\[nrt0]|[\s:=,])*+")
_IN_PLACE = re.compile(r"-[0-9Eanlprsuwz]*+[iI]|--in")
_SED_TEXT = re.compile(r"(?:\d+|\$|/(?:[^/\\]|\\.)*+/) ?[aic](?:\\\n?| )?")


def mark_arguments(flow: Flow, name: str, words: list[Word], output: Use) -> Use:
    """Mark the arguments of one program, and say what it does with its input."""
    if name in programs.PRINTERS:
        _printed(flow, name, words, output)
        return Use.NONE
    if name in programs.SHELLS or name in programs.WRAPPERS:
        return _shell(flow, name, words, output)
    if name in programs.INTERPRETERS or name in programs.POWERSHELLS:
        return _interpreter(flow, name, words)
    if name in programs.CMDLETS:
        return _cmdlet(flow, words)
    texts = [word.text for word in words]
    if programs.writes_input(name, texts):
        return _writer(flow, name, words, output)
    if name in programs.FILTERS:
        return _filter(flow, name, words, output)
    for word in words:
        flow.mark(word, unclosed_use(word) or Use.OTHER)
    if name in ("read", "mapfile", "readarray"):
        return union([flow.variables[text] for text in texts])
    return Use.OTHER


def _printed(flow: Flow, name: str, words: list[Word], output: Use) -> None:
    if name == "printf" and len(words) > 1 and words[0].text == "-v":
        output, words = flow.variables[words[1].text], words[2:]
    output |= union([unclosed_use(word) for word in words])
    words = list(dropwhile(lambda word: _ECHO_FLAGS.fullmatch(word.text), words))
    if name == "printf" and words and _BARE_FORMAT.fullmatch(words[0].text):
        has_user = Use.LOGINS in output and words[0].text.startswith("%s:")
        words = words[2:] if has_user else words[1:]
        output = Use.PASSWORD if has_user else output
    for word in words:
        flow.mark(word, output)
        if output & (Use.LOGINS | Use.FIRST_LINE):
            output = Use.PASSWORD  # Only the first word can start with a user's name.


def _shell(flow: Flow, name: str, words: list[Word], output: Use) -> Use:
    is_wrapper, used, has_script = name in programs.WRAPPERS, Use.NONE, False
    only_checks = not is_wrapper and any(word.text == "-n" for word in words[:1])
    for before, word in zip([None, *words], words, strict=False):
        follows_flag = before is not None and re.fullmatch(r"-[a-z]*c", before.text)
        if word.is_process or name == "eval" or follows_flag or " " in word.text:
            option = re.match(r"--[\w-]+=", word.text)
            used |= flow.mark(word, Use.SHELL, option.end() if option else 0, output)
            has_script = True
        elif is_wrapper or has_script or only_checks or word.text.startswith("-"):
            flow.mark(word, Use.OTHER)
        else:
            flow.mark_file(word, Use.SHELL)
            has_script, used = True, Use.SHELL if word.text == "/dev/stdin" else Use.OTHER
    if has_script:
        return used
    return Use.SHELL if not is_wrapper or name in programs.LOGINS else Use.OTHER


def _interpreter(flow: Flow, name: str, words: list[Word]) -> Use:
    use = Use.POWERSHELL if name in programs.POWERSHELLS else Use.CODE
    if language := programs.LANGUAGE_OF.get(name):
        use |= LANGUAGES[language]
    if name == "perl" and any(_IN_PLACE.match(word.text) for word in words):
        use |= Use.EDITS
    is_database = name in programs.DATABASES
    has_script = not is_database and any(word.text in ("-m", "--check") for word in words)
    for word in words:
        if " " in word.text or "(" in word.text or (Use.EDITS in use and not has_script):
            flow.mark(word, use)
        else:
            flow.mark_file(word, Use.OTHER if has_script else use)
        # After an interpreter's script, the arguments and the input are only data.
        has_script |= not (is_database or word.text.startswith("-") or word.text == "run")
    return Use.OTHER if has_script and name not in programs.POWERSHELLS else use


def _writer(flow: Flow, name: str, words: list[Word], output: Use) -> Use:
    used = output
    for word in words:
        if name.startswith("apply") or (word.is_process and name not in ("tee", "sponge")):
            flow.mark(word, Use.FILE)
            continue
        if not word.is_process:
            flow.mark(word, unclosed_use(word) or Use.OTHER)
        if name == "dd":
            target = Word(
                [piece._replace(text=piece.text.removeprefix("of=")) for piece in word.pieces]
            )
            used |= flow.written_to(target) if word.text.startswith("of=") else Use.NONE
        elif not word.text.startswith("-") and word.text != "/dev/stdin":
            used |= flow.written_to(word)
    return used if name in ("tee", "dd") else used | Use.FILE


def _cmdlet(flow: Flow, words: list[Word]) -> Use:
    """A cmdlet's first operand is the path and the rest are text, unless options name them."""
    has_path = any(word.text.lower().endswith("path") and word.text[0] == "-" for word in words)
    option = ""
    for word in words:
        text = word.text.lower()
        if text.startswith("-") and not word.is_quoted:
            option = "" if text in ("-force", "-append", "-nonewline") else text
            flow.mark(word, Use.OTHER)
            continue
        is_text = option.startswith(("-va", "-inp")) or (not option and has_path)
        flow.mark(word, Use.FILE if is_text else Use.OTHER)
        has_path = has_path or not option
        option = option if is_text else ""
    return Use.FILE


def _filter(flow: Flow, name: str, words: list[Word], output: Use) -> Use:
    texts = [word.text for word in words]
    edits = name.endswith("sed") and (output == Use.FILE or any(map(_IN_PLACE.match, texts)))
    for word in words:
        if edits and (added := _SED_TEXT.match(word.text)):
            flow.mark(word, Use.FILE, added.end())
        elif edits and substituted(word.text):
            flow.mark(word, Use.EDITS)
        else:
            flow.mark_file(word, output)
    has_file = name in ("sort", "base64", "iconv") and not {"-o", "--output"}.isdisjoint(texts)
    return Use.FILE if has_file else output
