"""Reading a simple command: assignments, words, redirections and here-documents."""

from __future__ import annotations

from collector.shell.scanner import DIGITS, NAME_CHARACTERS
from collector.shell.syntax import Array, Assignment, Redirect, Simple, Text, Word
from collector.shell.words import WordReader

REDIRECTIONS = ("<<<", "<<-", "&>>", "<<", "<&", "<>", ">>", ">&", ">|", "&>", "<", ">")
REDIRECTION_STARTS = DIGITS | frozenset("<>&{")
DECLARATIONS = frozenset(("declare", "export", "local", "readonly", "typeset"))
ARRAY_TAKERS = frozenset(("alias", "eval", "let"))
LONGEST_INDEX = 256


class SimpleReader(WordReader):
    __slots__ = ("here_documents", "substitutions")

    def __init__(self, text: str, depth: int) -> None:
        super().__init__(text, depth)
        self.here_documents: list[tuple[Redirect, str, bool]] = []
        self.substitutions = 0

    def simple(self) -> Simple:
        command = Simple()
        start = end = self.at
        program = ""
        while character := self.skip_blanks():
            if character in REDIRECTION_STARTS and (redirect := self.redirect()):
                command.redirects.append(redirect)
            elif not command.words and (assignment := self._assignment()):
                command.assignments.append(assignment)
            elif program in DECLARATIONS and (assignment := self._assignment()):
                command.declared.append(assignment)
            elif word := self.word():
                if program in ARRAY_TAKERS and self.text[self.at - 1] == "=":
                    word += self._array()
                program = program if command.words else spelling(word)
                command.words.append(word)
            else:
                break
            end = self.at
        if end == start:
            raise self.unexpected("a command")
        command.source = self.text[start:end]
        return command

    def redirect(self) -> Redirect | None:
        start = self.at
        descriptor = self.take_while(DIGITS)
        if not descriptor and self.take("{"):
            descriptor = self.take_while(NAME_CHARACTERS)
            if not (descriptor and self.take("}")):
                self.at = start
                return None
        operator = "" if self.peek(2) in ("<(", ">(") else self.take_any(REDIRECTIONS)
        if not operator or (descriptor and operator[0] == "&"):
            self.at = start
            return None
        self.skip_blanks()
        start = self.at
        redirect = Redirect(descriptor, operator, self.required_word())
        if operator in ("<<", "<<-"):
            written = self.text[start : self.at].replace("\\\n", "")
            unquoted = "".join(character for character in written if character not in "'\"\\")
            delimiter = spelling(redirect.target) or unquoted
            self.here_documents.append((redirect, delimiter, written != unquoted))
            redirect.target = []
        return redirect

    def skip_lines(self) -> str:
        """Move to the next token on any line, past the here-documents that are due."""
        while (character := self.skip_blanks()) == "\n":
            self.at += 1
            due, self.here_documents = self.here_documents, []
            for redirect, delimiter, quoted in due:
                body = self._here_document(delimiter, quoted, redirect.operator == "<<-")
                reader = type(self)(body, self.depth)
                redirect.target = [Text(body, True)] if quoted else reader.interpolated("")
        return character

    def _here_document(self, delimiter: str, quoted: bool, indented: bool) -> str:
        lines = []
        while self.peek():
            line = self.take_line() if quoted else self._continued_line()
            if indented:
                line = line.lstrip("\t")
            if self.substitutions and line.startswith(delimiter + ")"):
                self.at -= len(line) - len(delimiter)
                break
            self.take("\n")
            if line == delimiter:
                break
            lines.append(line + "\n")
        return "".join(lines)

    def _continued_line(self) -> str:
        pieces = []
        line = self.take_line()
        while (len(line) - len(line.rstrip("\\"))) % 2 and self.take("\n"):
            pieces.append(line[:-1])
            line = self.take_line()
        return "".join(pieces) + line

    def _assignment(self) -> Assignment | None:
        start = self.at
        if name := self.take_name():
            index = self._index()
            if operator := self.take_any(("=", "+=")):
                extends = operator == "+=" or bool(index)
                return Assignment(name, index, extends, self._array() + self.word())
        self.at = start
        return None

    def _index(self) -> Word:
        """Read the `[...]` of `name[...]=value`, which may hold blanks. A glob is left alone."""
        if self.peek() == "[":
            unclosed = 0
            for at, character in enumerate(self.peek(LONGEST_INDEX), self.at + 1):
                unclosed += (character == "[") - (character == "]")
                if not unclosed:
                    if self.text.startswith(("=", "+="), at) and self.take("["):
                        return self.enclosed("[", "]", quoted=True)
                    break
        return []

    def _array(self) -> Word:
        if not self.take("("):
            return []
        words = []
        while self.skip_lines() != ")":
            words.append(self.required_word())
        self.at += 1
        return [Array(words)]


def spelling(word: Word) -> str:
    """The text of a word that has no expansions, else the empty string."""
    texts = [part.value for part in word if isinstance(part, Text)]
    return "".join(texts) if len(texts) == len(word) else ""
