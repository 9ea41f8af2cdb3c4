"""Read PowerShell into the same syntax tree as a shell script."""

import re

from collector.redaction.commands.reader import MAX_PIECES
from collector.redaction.commands.syntax import Command, Piece, Redirect, Script, TooLong, Word

_TOKEN = re.compile(
    r"""@'\r?\n(?P<here>.*?)(?:\r?\n'@|\Z)|@"\r?\n(?P<expanded_here>.*?)(?:\r?\n"@|\Z)"""
    r"""|'(?P<string>(?:[^']|'')*+)'?|"(?P<expanded>(?:[^"`]|`.|"")*+)"?"""
    r"""|(?P<redirect>[\d*]?>>?(?:&\d)?)|(?P<end>[;\n{}]|&&|\|\|)|(?P<pipe>\|\s*+)"""
    r"""|`\r?\n|,\s*+|\#[^\n]*+|@?\(\s*+|\)|(?P<bare>=|[^\s'";|>(){},=]++(?:=[^\s'";|>()]*+)?)"""
    r"""|[ \t]++""",
    re.DOTALL,
)
_EXPANSION = re.compile(r"(?<!`)(\$\([^()]*+(?:\([^()]*+\)[^()]*+)*+\)|\$(?:env:)?\w++)")
_WRITES_FILE = re.compile(r"(?i).*::(?:Write|Append)All(?:Text|Lines)")


def read_powershell(text: str) -> Script:
    script: Script = [[Command()]]
    redirect = ""
    for count, token in enumerate(_TOKEN.finditer(text)):
        command, kind = script[-1][-1], token.lastgroup
        if count > MAX_PIECES:
            raise TooLong
        if kind == "end":
            script.append([Command()])
        elif kind == "pipe":
            script[-1].append(Command())
        elif kind == "redirect":
            redirect = "" if "&" in token[0] else token[0]
        elif kind:
            word = _word(token[kind], token.start(kind), kind)
            if redirect:
                command.redirects.append(Redirect(redirect.strip("*>"), ">", word))
            else:
                command.words.append(word)
            redirect = ""
    for pipeline in script:
        for command in pipeline:
            _rewrite_as_shell(command)
    return script


def _word(text: str, start: int, kind: str) -> Word:
    word = Word(is_quoted=kind != "bare")
    parts = [text] if kind in ("here", "string") else _EXPANSION.split(text)
    for index, part in enumerate(parts):
        is_literal = index % 2 == 0
        if part:
            word.pieces.append(Piece(part, start, start + len(part), is_literal))
        if not is_literal:
            word.variables.append(part[1:])
        start += len(part)
    return word


def _rewrite_as_shell(command: Command) -> None:
    """Rewrite a command as its shell equivalent. The added words are not in the script's text."""
    if not command.words:
        return
    first, *rest = command.words
    if first.variables and (first.text.endswith("=") or (rest and rest[0].text == "=")):
        values = [word for word in rest if word.text != "="]
        if all(word.is_quoted for word in values):
            name = Piece(f"{first.variables[0]}=", 0, 0, is_literal=False)
            pieces = [piece for word in values for piece in word.pieces]
            command.words = [Word([name, *pieces], [v for word in values for v in word.variables])]
    elif first.is_quoted or first.variables:  # A value alone is printed.
        command.words.insert(0, _synthetic_word("echo"))
    elif _WRITES_FILE.fullmatch(first.text):
        command.words[0] = _synthetic_word("set-content")


def _synthetic_word(text: str) -> Word:
    return Word([Piece(text, 0, 0, is_literal=False)])
