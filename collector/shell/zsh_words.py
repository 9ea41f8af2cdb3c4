"""Reading a word as zsh does: groups and glob qualifiers, `=command`, and its forms of `$`."""

from collector.shell.parser import Parser
from collector.shell.scanner import DIGITS, NAME_CHARACTERS
from collector.shell.syntax import Group, Parameter, Substitution, Text, Word, ZshParameter
from collector.shell.words import (
    ACTIVE,
    PARAMETER_OPERATORS,
    PROCESS_SUBSTITUTIONS,
    SPECIAL_PARAMETERS,
    WORD_STOPS,
)

GROUP_STOPS = ACTIVE | frozenset("(|)")
SHORT_FLAGS = frozenset("^=~#+")  # As in `$=name`.
MODIFIERS = frozenset("aAcehlPqQrtu")
OPERATORS = ("::=", ":#", ":|", ":*", *PARAMETER_OPERATORS)
# How many arguments follow each of these flags, as in `(s:,:)`. Padding may leave some out.
FLAG_ARGUMENTS = dict.fromkeys("sjgIZ_", 1) | dict.fromkeys("lr", 3)
CLOSING = {"(": ")", "[": "]", "{": "}", "<": ">"}
SEPARATOR = "\0"  # In `ZshParameter.flags`, it stands on both sides of a flag's argument.


class ZshWordReader(Parser):
    in_condition = False
    open_braces = 0

    def restart(self, at: int) -> None:
        super().restart(at)
        self.in_condition, self.open_braces = False, 0

    def word(self) -> Word:
        parts: Word = []
        if self.take("=("):
            parts.append(Substitution(self.substitution(), True, process=True))
        elif self.peek() == "=" and self.ahead(2)[1:].isalpha() and self.take("="):
            parts.append(Text("/usr/bin/", True))  # `=name` is the path of a program.
        while True:
            if plain := self.take_plain(WORD_STOPS):
                parts.append(Text(plain, False))
            character = self.peek()
            if character in ACTIVE:
                self._active(parts, quoted=False)
            elif character == "(" and (parts or not self.in_condition) and not self.at_function():
                parts.append(self._group())
            elif self.take_any(PROCESS_SUBSTITUTIONS):
                parts.append(Substitution(self.substitution(), True, process=True))
            elif length := self.number_range():
                self.at += length
                parts.append(Text("[0-9]*", False))
            else:
                return self._before_closing_brace(parts)

    def at_function(self) -> bool:
        """Whether the empty parentheses of a function's definition come next."""
        return self.peek(8).replace(" ", "").startswith("()")

    def number_range(self) -> int:
        """The length of a pattern such as `<1-10>` that comes next, or 0."""
        inside, closer, _ = self.peek(40).partition(">")
        bare = "".join(character for character in inside if character not in DIGITS)
        return len(inside) + 1 if closer and bare == "<-" else 0

    def _before_closing_brace(self, parts: Word) -> Word:
        """A brace that ends a word, and closes nothing in it, closes the group of commands."""
        last = parts[-1] if parts and self.open_braces else None
        if not isinstance(last, Text) or last.quoted or not last.value.endswith("}"):
            return parts
        plain = "".join(part.value for part in parts if isinstance(part, Text) and not part.quoted)
        if plain.count("}") <= plain.count("{") or self.text[self.at - 1] != "}":
            return parts
        self.at -= 1
        return parts[:-1] if last.value == "}" else [*parts[:-1], Text(last.value[:-1], False)]

    def _group(self) -> Group:
        self.descend()
        self.take("(")
        alternatives: list[Word] = [[]]
        while True:
            if plain := self.take_plain(GROUP_STOPS):
                alternatives[-1].append(Text(plain, False))
            if self.peek() in ACTIVE:
                self._active(alternatives[-1], quoted=False)
            elif self.peek() == "(":
                alternatives[-1].append(self._group())
            elif self.take("|"):
                alternatives.append([])
            else:
                self.close(")")
                self.depth -= 1
                return Group(alternatives)

    def _dollar(self, quoted: bool) -> Word:
        start = self.at
        flags = self.take_while(SHORT_FLAGS)
        name = self.take_name() or ("" if flags else self.take_while(DIGITS))
        if not name:
            self.at = start
            if (name := self.ahead(1)) not in ("@", "*") or not self.take(name):
                return super()._dollar(quoted)
        parameter = ZshParameter(name, quoted, flags)
        if self.peek() == "[" and self._closes_soon():
            parameter.index = self._subscript()
        if modifiers := self._modifiers():
            parameter.operator, parameter.argument = ":", [Text(modifiers, True)]
        return [parameter]

    def _closes_soon(self) -> bool:
        inside, closer, _ = self.peek(256).partition("]")
        return bool(closer) and "\n" not in inside and inside.count('"') % 2 == 0

    def _subscript(self) -> Word:
        self.take("[")
        index = self.inside("[", "]", quoted=True, ends=frozenset("}"))
        self.close("]")
        return index

    def _modifiers(self) -> str:
        """Read the modifiers after a name with no braces, as in `$file:t:r`."""
        start = self.at
        while self.peek() == ":":
            ahead = self.peek(256)
            if ahead[1:2] in MODIFIERS:
                self.at += 2
            elif ahead.startswith((":s/", ":gs/")) and len(fields := ahead.split("/", 3)) == 4:
                written = "/".join(fields[:3])
                if not WORD_STOPS.isdisjoint(written):
                    break
                self.at += len(written) + 1
            else:
                break
        return self.text[start + 1 : self.at]

    def _parameter(self, quoted: bool) -> Parameter:
        if self.peek() == "!" or self.ahead(2) == "#}":  # zsh has no `${!name}`.
            return super()._parameter(quoted)
        self.descend()
        parameter = ZshParameter("", quoted, self._flags() + self.take_while(SHORT_FLAGS))
        if self.ahead(2) in ("${", "$(") or self.peek() in ('"', "`"):
            self._active(parameter.inner, quoted)
        elif name := self.take_while(NAME_CHARACTERS):
            parameter.name = name
        elif self.peek() in SPECIAL_PARAMETERS:
            parameter.name = self.take_any(tuple(SPECIAL_PARAMETERS))
        while self.peek() == "[":
            if parameter.index:  # Each subscript applies to the result of the one before.
                inner, parameter = parameter, ZshParameter("", quoted, parameter.flags)
                inner.flags, parameter.inner = "@", [inner]
            parameter.index = self._subscript()
        self.depth -= 1
        self._operation(parameter, OPERATORS)
        return parameter

    def _flags(self) -> str:
        if not self.take("("):
            return ""
        flags = ""
        while (flag := self.peek()) not in (")", ""):
            self.at += 1
            flags += flag
            opener = self.peek()
            for _ in range(FLAG_ARGUMENTS.get(flag, 0)):
                end = self.text.find(CLOSING.get(opener, opener), self.at + 1)
                if self.peek() != opener or end < 0:
                    break
                flags += SEPARATOR + self.text[self.at + 1 : end] + SEPARATOR
                self.at = end + 1
        self.close(")")
        return flags
