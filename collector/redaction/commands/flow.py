"""Follow each text in a script to where it ends up, and mark what must not leave the device.

A script is read backwards. By the time that we reach the text which goes into a pipe, a variable
or a file, we then already know how that is used.
"""

import re
from collections import defaultdict
from itertools import pairwise
from typing import Literal, NamedTuple

from collector.effects.text.options import Options
from collector.effects.text.variables import is_environment_file
from collector.redaction.commands import programs
from collector.redaction.commands.arguments import mark_arguments
from collector.redaction.commands.edits import substituted, written_strings
from collector.redaction.commands.embedded import embedded_secrets
from collector.redaction.commands.named import NamedSecrets, named_secrets, quoted_secret
from collector.redaction.commands.powershell import read_powershell
from collector.redaction.commands.reader import Reader
from collector.redaction.commands.syntax import Command, Script, TooLong, Word
from collector.redaction.commands.uses import ANY_RUN, ANY_SECRET, Use, unclosed_use, union
from collector.redaction.secrets import WITHHELD, Span

MAX_NESTING = 8

# "prose" is any other text, including code in another language. It may still quote a command.
Language = Literal["shell", "powershell", "prose"]


class Function(NamedTuple):
    """What a function of the script does with what it is given."""

    stdin: Use
    parameters: dict[str, Use]


class MarkedText(NamedTuple):
    text: str
    spans: list[Span]


_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)\+?=")
_DECLARATIONS = ("export", "local", "declare", "readonly", "typeset")
_NO_FILE = re.compile(r"/dev/(?!shm/).*|/proc/.*|/sys/.*|\$null")
_NO_SECRET = re.compile(
    r"(?s)\s*|-|\*|/dev/\w+|fileb?://\S*|@(?:-|[./~]\S*|[\w/-]+\.\w+)|<[\w -]+>|\d+:\d+|/[a-z]+"
    r"|\[(?:redacted|withheld|erased).*"
)
_PLAIN = re.compile(
    r"[A-Za-z][a-z]{0,11}[.,:]?|v?[\d.]{1,8}|[()]|[a-z]+-[a-z]+-\d|https?://[\w./-]+"
)
_LIST_PUNCTUATION = re.compile(r"""(?<=["'])(?:,\s*+|\])|\[\s*+(?=["'])""")


class Flow:
    """The data-flow analysis of one command and the scripts nested in it."""

    def __init__(self, *, withholds: bool, functions: dict[str, Function]) -> None:
        self.withholds = withholds
        self.functions = functions
        self.scripts: list[MarkedText] = []  # Each text that was read as a script.
        self.words: list[MarkedText] = []
        self.variables: dict[str, Use] = defaultdict(lambda: Use.NONE)
        self._files: dict[str, Use] = defaultdict(lambda: Use.NONE)
        self._calls: dict[str, Use] = defaultdict(lambda: Use.NONE)  # Where their output goes.
        self._spans: list[Span] = []
        self._descriptors: dict[str, Use] = {}  # Those that `exec` opens.
        self._is_prose = False
        self._depth = 0

    def read(self, text: str, language: Language, output: Use = Use.NONE) -> tuple[list[Span], Use]:
        """Return the spans to hide in a script, and how the script uses its input."""
        outer = self._spans, self._is_prose
        self._spans, self._is_prose = embedded_secrets(text), self._is_prose or language == "prose"
        self._depth += 1
        try:
            if self._depth > MAX_NESTING:
                raise TooLong
            if language == "powershell":
                script = read_powershell(text)
            elif language == "prose":  # A list of strings may be a program and its arguments.
                script = Reader(_LIST_PUNCTUATION.sub(lambda m: " " * len(m[0]), text)).script()
            else:
                script = Reader(text).script()
            used = self._script(script, output)
        except TooLong:  # What cannot be read could hold anything.
            self._spans += [] if self._is_prose else [(0, len(text), WITHHELD)]
            used = Use.NONE
        self._depth -= 1
        spans, (self._spans, self._is_prose) = self._spans, outer
        self.scripts.append(MarkedText(text, spans))
        return spans, used

    def _script(self, script: Script, output: Use) -> Use:
        outputs = []
        for first, *_ in script:  # `exec > file` holds for all that follows it.
            if [word.text for word in first.words[:2]] == ["exec"]:
                output = self._output(first, output, self._descriptors)
            outputs.append(output)
        used = Use.NONE
        for pipeline, use in zip(reversed(script), reversed(outputs), strict=True):
            for command in reversed(pipeline):
                use = self._command(command, use)
            used |= use
        return used

    def _command(self, command: Command, output: Use) -> Use:
        """Mark a command's texts, and say what it does with its input."""
        output = self._output(command, output, {})
        if command.function:
            stdin = self._script(command.body or [], output | self._calls[command.function])
            parameters = {name: self.variables.pop(name, Use.NONE) for name in "123456789@*"}
            self.functions[command.function] = Function(stdin, parameters)
            return Use.NONE
        if command.body is not None:
            used = self._script(command.body, output)
        else:
            used = self._simple(command.words, output)
        is_redirected = False
        for redirect in command.redirects:
            if redirect.operator.startswith("<<"):
                self.mark(redirect.target, used | unclosed_use(redirect.target))
            elif redirect.operator == "<":
                self.mark_file(redirect.target, used)
            elif not redirect.target.is_process:
                self.mark(redirect.target, unclosed_use(redirect.target) or Use.OTHER)
            is_redirected |= redirect.operator.startswith("<")
        return Use.NONE if is_redirected else used

    def _output(self, command: Command, output: Use, opened: dict[str, Use]) -> Use:
        """Where the standard output goes once the redirections are made."""
        streams, piped = {"1": output}, output
        for redirect in command.redirects:
            descriptor, target = redirect.descriptor or "1", redirect.target.text
            if ">" not in redirect.operator:
                continue
            if redirect.operator == ">&" and (target.isdigit() or target == "-"):
                use = streams.get(target, self._descriptors.get(target, Use.NONE))
            else:
                use = piped if target == "/dev/stdout" else self.written_to(redirect.target)
            # In zsh, a second redirection adds to the first.
            streams[descriptor] = opened[descriptor] = use | opened.get(descriptor, Use.NONE)
        return streams["1"]

    def written_to(self, file: Word) -> Use:
        if file.is_process:
            return union([self._script(script, Use.NONE) for script in file.substitutions])
        if _NO_FILE.fullmatch(file.text):
            return Use.NONE if file.text.startswith(("/dev/std", "/dev/null", "$")) else Use.OTHER
        return Use.FILE | self._files[_base_name(file.text)]

    def _simple(self, words: list[Word], output: Use) -> Use:
        is_for_loop = len(words) > 2 and words[1].text == "in"  # The reader has taken the `for`.
        if is_for_loop and self.variables[words[0].text] & ANY_SECRET:
            for word in words[2:]:
                self.mark(word, self.variables[words[0].text])
            return Use.NONE
        is_declared = bool(words) and words[0].text in _DECLARATIONS
        count = len(words) if is_declared else _count_assignments(words)
        is_exported = count < len(words) or (is_declared and words[0].text == "export")
        used = self._program(words[count:], output) if words[count:] else output
        for word in reversed(words[:count]):
            found = _ASSIGNMENT.match(word.text)
            use = self.variables[found[1]] if found else Use.OTHER
            use = unclosed_use(word) or use | (Use.OTHER if is_exported or not use else Use.NONE)
            is_secret = quoted_secret("", "", word)
            self.mark(word, Use.PASSWORD if is_secret else use, found.end() if found else 0)
        return used

    def _program(self, words: list[Word], output: Use) -> Use:
        texts = [word.text for word in words]
        at = programs.program_position(texts)
        name, named = programs.known_name(texts[at]), named_secrets(texts)
        self._calls[texts[0]] |= output
        self._files[_base_name(texts[at])] |= Use.CODE if "/" in texts[at] else Use.NONE

        done = self._named(words, named)
        arguments = [word for word in words[at + 1 :] if word not in done]
        for word in words[: at + 1]:
            if word not in done:
                self.mark(word, Use.OTHER)
        if not at and (function := self.functions.get(texts[0])):
            used, parameters = function.stdin, function.parameters
            for number, word in enumerate(words[1:], start=1):
                if word not in done:
                    uses = (parameters.get(each, Use.NONE) for each in (str(number), "@", "*"))
                    self.mark(word, union(uses) or Use.OTHER)
        else:
            used = mark_arguments(self, name, arguments, output)

        if named.stdin:  # A program such as `su` reads a password first, and then commands.
            used = used | Use.FIRST_LINE if name == "su" else named.stdin
        if _is_sudo_with_password(texts[: at + 1] if name != "sudo" else texts):
            used |= Use.FIRST_LINE
        return used

    def _named(self, words: list[Word], named: NamedSecrets) -> set[Word]:
        done = set()
        for value in named.values:
            word = words[value.position]
            is_plain = _PLAIN.fullmatch(word.text, value.start)
            if word not in done and not (is_plain and (value.is_mixed or self._is_prose)):
                self.mark(word, value.use, value.start)
                done.add(word)
        for before, word in pairwise([Word(), *words]):
            if word not in done and (span := quoted_secret(words[0].text, before.text, word)):
                self.mark(word, Use.PASSWORD, span[0])
                done.add(word)
        files = [words[position] for position in named.files]
        for word in files:
            self._files[_base_name(word.text)] |= Use.PASSWORD
        for word in words if named.stdin else files:
            if word.is_process and word not in done:  # As in `--data-file=<(echo secret)`.
                self.mark(word, Use.SECRET, len(word.text))
                done.add(word)
        return done

    def mark_file(self, word: Word, use: Use) -> None:
        """Note what is done with the file that a word names."""
        name = _base_name(word.text)
        if not is_environment_file(name):  # To `source` one is only to load its settings.
            self._files[name] |= use & ANY_RUN
        self._files[name] |= use & (ANY_SECRET | Use.FIRST_LINE)
        self.mark(word, use if word.is_process else unclosed_use(word) or Use.OTHER)

    def mark(self, word: Word, use: Use, start: int = 0, output: Use = Use.NONE) -> Use:
        """Mark a word from `start` on. If it is a script, say what that does with its input."""
        text, used = word.text[start:], Use.NONE
        spans: list[Span] = []
        if use & ANY_SECRET:
            spans = _secret_spans(text, use)
        elif use & ~Use.FIRST_LINE == Use.FILE and self.withholds and not self._is_prose:
            spans = [(0, len(text), WITHHELD)]
        elif use & (Use.SHELL | Use.POWERSHELL):
            spans, used = self.read(text, "shell" if Use.SHELL in use else "powershell", output)
        elif " " in text or Use.CODE in use:
            spans = self.read(text, "prose")[0]
        if written := self._written_by(text, use):
            spans = spans + written
            self.scripts.append(MarkedText(text, spans))
        if use == Use.EDITS:  # What the shell puts into the script is written too.
            use = Use.FILE
        if Use.FIRST_LINE in use and (line := text.partition("\n")[0]):
            spans = [(0, len(line), "password"), *spans]

        self.words.append(marked := MarkedText(word.text, []))
        for first, last, kind in spans:
            for in_word, in_script in word.literals(start + first, start + last):
                marked.spans.append((*in_word, kind))
                self._spans.append((*in_script, kind))
        if Use.SHELL not in use or text.lstrip("$").strip("{}") in word.variables[:1]:
            for name in word.variables:  # Those in a nested script were handled there.
                self.variables[name] |= use
        for script in word.substitutions:
            self._script(script, use)
        return used

    def _written_by(self, script: str, use: Use) -> list[Span]:
        """Find the texts that a script in another language only writes to files."""
        if not (self.withholds and use & (Use.CODE | Use.EDITS)) or self._is_prose:
            return []
        texts, paths = written_strings(script, use)
        if any(self._files[_base_name(path)] & ANY_RUN for path in paths):
            texts = []
        texts += substituted(script) if Use.EDITS in use else []
        return [(start, end, WITHHELD) for start, end in texts if start < end]


def _secret_spans(text: str, use: Use) -> list[Span]:
    if _NO_SECRET.fullmatch(text):
        return []
    if use & ANY_SECRET == Use.LOGINS:
        lines = re.finditer(r"(?m)^(?:[\w.@${}-]{1,64}:)?(.+)", text)
        return [(*line.span(1), "password") for line in lines]
    return [(0, len(text), "secret" if Use.SECRET in use else "password")]


def _is_sudo_with_password(texts: list[str]) -> bool:
    """Only sudo's own options count: `sudo pacman -S` reads no password."""
    at = next((at for at, text in enumerate(texts) if _base_name(text) == "sudo"), None)
    valued = "-u --user -g --group -p --prompt -h -C -D -R -T -U"
    return at is not None and Options(texts[at + 1 :], valued, in_order=True).has("-S --stdin")


def _count_assignments(words: list[Word]) -> int:
    return next(
        (at for at, word in enumerate(words) if not _ASSIGNMENT.match(word.text)), len(words)
    )


def _base_name(path: str) -> str:
    return path.rpartition("/")[2].rpartition("=")[2].removeprefix("@")
