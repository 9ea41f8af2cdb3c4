"""Follow each text in a script to where it ends up, and mark what must not leave the device.

A script is read from its end, so that what becomes of a pipe, a variable or a file is known by
the time that the text which goes into it is met.
"""

import re
from collections import defaultdict
from enum import Flag, auto
from functools import reduce
from itertools import dropwhile, pairwise
from operator import or_
from typing import Literal, NamedTuple

from collector.effects.options import Options
from collector.policy.commands import programs
from collector.policy.commands.embedded import embedded_secrets
from collector.policy.commands.named import Named, awkward_secret, named_secrets
from collector.policy.commands.outline import Command, Script, TooLong, Word
from collector.policy.commands.powershell import read_powershell
from collector.policy.commands.reader import Reader
from collector.policy.secrets import Span

WITHHELD = "withheld"  # The kind of a span that is no secret, but a file's contents.
MAX_NESTING = 8

# A "guess" is prose or another language's code, in which a command may be quoted.
Language = Literal["shell", "powershell", "guess"]


class Use(Flag):
    """What is done with a text. With none of these, it is only shown."""

    NONE = 0
    FILE = auto()
    OTHER = auto()
    CODE = auto()
    SHELL = auto()
    POWERSHELL = auto()
    SECRET = auto()
    PASSWORD = auto()
    LOGINS = auto()  # Lines of `user:password`.
    FIRST_LINE = auto()  # Only its first line is a password, as for `sudo -S`.


class Marked(NamedTuple):
    text: str
    spans: list[Span]


_SECRET = Use.SECRET | Use.PASSWORD | Use.LOGINS
_RUN = Use.CODE | Use.SHELL | Use.POWERSHELL
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)\+?=")
_DECLARATIONS = ("export", "local", "declare", "readonly", "typeset")
_NO_FILE = re.compile(r"/dev/(?!shm/).*|/proc/.*|/sys/.*|\$null")
_ECHO_FLAGS = re.compile(r"-[neEr]{1,3}|--")
_BARE_FORMAT = re.compile(r"(?:%[-\d.]*+[a-z]|\\[nrt0]|[\s:=,])*+")
_NO_SECRET = re.compile(
    r"(?s)\s*|-|\*|/dev/\w+|fileb?://\S*|@(?:-|[./~]\S*|[\w/-]+\.\w+)|<[\w -]+>|\d+:\d+|/[a-z]+"
    r"|\[(?:redacted|withheld|erased).*"
)
_PLAIN = re.compile(
    r"[A-Za-z][a-z]{0,11}[.,:]?|v?[\d.]{1,8}|[()]|[a-z]+-[a-z]+-\d|https?://[\w./-]+"
)
_SED_TEXT = re.compile(r"(?:\d+|\$|/(?:[^/\\]|\\.)*+/) ?[aic](?:\\\n?| )?")
_LIST_PUNCTUATION = re.compile(r"""(?<=["'])(?:,\s*+|\])|\[\s*+(?=["'])""")


class Flow:
    """The reading of one command, with the scripts that are nested in it."""

    def __init__(self, *, withholds: bool, functions: dict[str, Use]) -> None:
        self.withholds = withholds
        self.functions = functions  # What each does with its input.
        self.scripts: list[Marked] = []  # Each text that was read as a script.
        self.words: list[Marked] = []
        self._variables: dict[str, Use] = defaultdict(lambda: Use.NONE)
        self._files: dict[str, Use] = defaultdict(lambda: Use.NONE)
        self._calls: dict[str, Use] = defaultdict(lambda: Use.NONE)  # Where their output goes.
        self._spans: list[Span] = []
        self._descriptors: dict[str, Use] = {}  # Those that `exec` opens.
        self._is_guess = False
        self._depth = 0

    def read(self, text: str, language: Language, output: Use = Use.NONE) -> tuple[list[Span], Use]:
        """What to hide in a script, and what the script does with its input."""
        outer = self._spans, self._is_guess
        self._spans, self._is_guess = embedded_secrets(text), self._is_guess or language == "guess"
        self._depth += 1
        try:
            if self._depth > MAX_NESTING:
                raise TooLong
            if language == "powershell":
                script = read_powershell(text)
            elif language == "guess":  # A list of strings may be a program and its arguments.
                script = Reader(_LIST_PUNCTUATION.sub(lambda m: " " * len(m[0]), text)).script()
            else:
                script = Reader(text).script()
            used = self._script(script, output)
        except TooLong:  # What cannot be read could hold anything.
            self._spans += [] if self._is_guess else [(0, len(text), WITHHELD)]
            used = Use.NONE
        self._depth -= 1
        spans, (self._spans, self._is_guess) = self._spans, outer
        self.scripts.append(Marked(text, spans))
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
            self.functions[command.function] = self._script(
                command.body or [], output | self._calls[command.function]
            )
            return Use.NONE
        if command.body is not None:
            used = self._script(command.body, output)
        else:
            used = self._simple(command.words, output)
        is_redirected = False
        for redirect in command.redirects:
            if redirect.operator.startswith("<<"):
                self._text(redirect.target, used | self._broken(redirect.target))
            elif redirect.operator == "<":
                self._file(redirect.target, used)
            elif not redirect.target.is_process:
                self._text(redirect.target, self._broken(redirect.target) or Use.OTHER)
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
                use = piped if target == "/dev/stdout" else self._written(redirect.target)
            # In zsh, a second redirection adds to the first.
            streams[descriptor] = opened[descriptor] = use | opened.get(descriptor, Use.NONE)
        return streams["1"]

    def _written(self, file: Word) -> Use:
        if file.is_process:
            return _union([self._script(script, Use.NONE) for script in file.substitutions])
        if _NO_FILE.fullmatch(file.text):
            return Use.NONE if file.text.startswith(("/dev/std", "/dev/null", "$")) else Use.OTHER
        return Use.FILE | self._files[_base_name(file.text)]

    def _broken(self, word: Word) -> Use:
        """An open quote takes in the rest of a command, which may have been meant for a file."""
        is_broken = not word.is_closed and re.search(r"[>|]|<<", word.text)
        return Use.FILE if is_broken else Use.NONE

    def _simple(self, words: list[Word], output: Use) -> Use:
        if (
            words[2:] and words[1].text == "in" and self._variables[words[0].text] & _SECRET
        ):  # What follows `for`.
            for word in words[2:]:
                self._text(word, self._variables[words[0].text])
            return Use.NONE
        is_declared = bool(words) and words[0].text in _DECLARATIONS
        count = len(words) if is_declared else _count_assignments(words)
        is_exported = count < len(words) or (is_declared and words[0].text == "export")
        used = self._program(words[count:], output) if words[count:] else output
        for word in reversed(words[:count]):
            found = _ASSIGNMENT.match(word.text)
            use = self._variables[found[1]] if found else Use.OTHER
            use = self._broken(word) or use | (Use.OTHER if is_exported or not use else Use.NONE)
            is_secret = awkward_secret("", "", word)
            self._text(word, Use.PASSWORD if is_secret else use, found.end() if found else 0)
        return used

    def _program(self, words: list[Word], output: Use) -> Use:
        texts = [word.text for word in words]
        at = programs.unwrapped(texts)
        name, named = programs.known_name(texts[at]), named_secrets(texts)
        self._calls[texts[0]] |= output
        self._files[_base_name(texts[at])] |= Use.CODE if "/" in texts[at] else Use.NONE

        done = self._named(words, named)
        arguments = [word for word in words[at + 1 :] if word not in done]
        for word in words[: at + 1]:
            if word not in done:
                self._text(word, Use.OTHER)
        used = self.functions.get(texts[0]) or self._arguments(name, arguments, output)
        if texts[0] in self.functions and used is self.functions[texts[0]]:
            for word in arguments:
                self._text(word, Use.OTHER)

        if named.stdin[0]:
            secret = Use.LOGINS if named.stdin[0] == "logins" else Use[named.stdin[1].upper()]
            # A program such as `su` reads a password first, and then commands.
            used = used | Use.FIRST_LINE if name == "su" else secret
        if _is_sudo_with_password(texts[: at + 1] if name != "sudo" else texts):
            used |= Use.FIRST_LINE
        return used

    def _named(self, words: list[Word], named: Named) -> set[Word]:
        done = set()
        for value in named.values:
            word = words[value.position]
            is_plain = _PLAIN.fullmatch(word.text, value.start)
            if word not in done and not (is_plain and (value.is_mixed or self._is_guess)):
                self._text(word, Use[value.kind.upper()], value.start)
                done.add(word)
        for before, word in pairwise([Word(), *words]):
            if word not in done and (span := awkward_secret(words[0].text, before.text, word)):
                self._text(word, Use.PASSWORD, span[0])
                done.add(word)
        for word in (words[position] for position in named.files):
            self._files[_base_name(word.text)] |= Use.PASSWORD
        for word in words if named.stdin[0] else (words[position] for position in named.files):
            if word.is_process and word not in done:  # As in `--data-file=<(echo secret)`.
                self._text(word, Use.SECRET, len(word.text))
                done.add(word)
        return done

    def _arguments(self, name: str, words: list[Word], output: Use) -> Use:
        """Mark the arguments of one program, and say what it does with its input."""
        if name in programs.PRINTERS:
            self._printed(name, words, output)
            return Use.NONE
        if name in programs.SHELLS or name in programs.WRAPPERS:
            return self._shell(name, words, output)
        if name in programs.INTERPRETERS or name in programs.POWERSHELLS:
            return self._interpreter(name, words)
        if name in programs.CMDLETS:
            return self._cmdlet(name, words)
        texts = [word.text for word in words]
        if programs.writes_input(name, texts):
            return self._writer(name, words, output)
        if name in programs.FILTERS:
            return self._filter(name, words, output)
        for word in words:
            self._text(word, self._broken(word) or Use.OTHER)
        if name in ("read", "mapfile", "readarray"):
            return _union([self._variables[text] for text in texts])
        return Use.OTHER

    def _printed(self, name: str, words: list[Word], output: Use) -> None:
        if name == "printf" and len(words) > 1 and words[0].text == "-v":
            output, words = self._variables[words[1].text], words[2:]
        output |= _union([self._broken(word) for word in words])
        words = list(dropwhile(lambda word: _ECHO_FLAGS.fullmatch(word.text), words))
        is_logins = Use.LOGINS in output and name == "printf" and words[1:]
        if name == "printf" and words and _BARE_FORMAT.fullmatch(words[0].text):
            has_user = is_logins and words[0].text.startswith("%s:")
            words = words[2:] if has_user else words[1:]
            output = Use.PASSWORD if has_user else output
        for word in words:
            self._text(word, output)
            if output & (Use.LOGINS | Use.FIRST_LINE):
                output = Use.PASSWORD  # Only the first word can start with a user's name.

    def _shell(self, name: str, words: list[Word], output: Use) -> Use:
        is_wrapper, used, has_script = name in programs.WRAPPERS, Use.NONE, False
        only_checks = not is_wrapper and any(word.text == "-n" for word in words[:1])
        for before, word in zip([None, *words], words, strict=False):
            follows_flag = before is not None and re.fullmatch(r"-[a-z]*c", before.text)
            if word.is_process or name == "eval" or follows_flag or " " in word.text:
                option = re.match(r"--[\w-]+=", word.text)
                used |= self._text(word, Use.SHELL, option.end() if option else 0, output)
                has_script = True
            elif is_wrapper or has_script or only_checks or word.text.startswith("-"):
                self._text(word, Use.OTHER)
            else:
                self._file(word, Use.SHELL)
                has_script, used = True, Use.SHELL if word.text == "/dev/stdin" else Use.OTHER
        if has_script:
            return used
        return Use.SHELL if not is_wrapper or name in programs.LOGINS else Use.OTHER

    def _interpreter(self, name: str, words: list[Word]) -> Use:
        use = Use.POWERSHELL if name in programs.POWERSHELLS else Use.CODE
        runs_files = {"-m", "--check", "test"}.isdisjoint(word.text for word in words)
        is_database = name in programs.DATABASES
        for word in words:
            if " " in word.text or "(" in word.text:
                self._text(word, use)
            else:
                self._file(word, use if runs_files else Use.OTHER)
                # After its script, an interpreter's arguments are the script's own.
                runs_files &= is_database or word.text.startswith("-") or word.text == "run"
        return use

    def _writer(self, name: str, words: list[Word], output: Use) -> Use:
        used = output
        for word in words:
            if name.startswith("apply") or (word.is_process and name not in ("tee", "sponge")):
                self._text(word, Use.FILE)
                continue
            if not word.is_process:
                self._text(word, self._broken(word) or Use.OTHER)
            if name == "dd":
                target = Word(
                    [piece._replace(text=piece.text.removeprefix("of=")) for piece in word.pieces]
                )
                used |= self._written(target) if word.text.startswith("of=") else Use.NONE
            elif not word.text.startswith("-") and word.text != "/dev/stdin":
                used |= self._written(word)
        return used if name in ("tee", "dd") else used | Use.FILE

    def _cmdlet(self, name: str, words: list[Word]) -> Use:
        """The first operand is the path, and the others are the text, unless options say so."""
        has_path = any(word.text.lower().endswith("path") and word.text[0] == "-" for word in words)
        option = ""
        for word in words:
            text = word.text.lower()
            if text.startswith("-") and not word.is_quoted:
                option = "" if text in ("-force", "-append", "-nonewline") else text
                self._text(word, Use.OTHER)
                continue
            is_text = option.startswith(("-va", "-inp")) or (not option and has_path)
            self._text(word, Use.FILE if is_text else Use.OTHER)
            has_path, option = has_path or not option, option * is_text
        return Use.FILE

    def _filter(self, name: str, words: list[Word], output: Use) -> Use:
        texts = [word.text for word in words]
        edits = name.endswith("sed") and any(text.startswith(("-i", "--in")) for text in texts)
        for word in words:
            if edits and (added := _SED_TEXT.match(word.text)):
                self._text(word, Use.FILE, added.end())
            else:
                self._file(word, output)
        has_file = name in ("sort", "base64", "iconv") and not {"-o", "--output"}.isdisjoint(texts)
        return Use.FILE if has_file else output

    def _file(self, word: Word, use: Use) -> None:
        """Note what is done with the file that a word names."""
        self._files[_base_name(word.text)] |= use & (_RUN | _SECRET | Use.FIRST_LINE)
        self._text(word, use if word.is_process else self._broken(word) or Use.OTHER)

    def _text(self, word: Word, use: Use, start: int = 0, output: Use = Use.NONE) -> Use:
        """Mark a word from `start` on. If it is a script, say what that does with its input."""
        text, used = word.text[start:], Use.NONE
        spans: list[Span] = []
        if use & _SECRET:
            spans = _secret_spans(text, use)
        elif use & ~Use.FIRST_LINE == Use.FILE and self.withholds and not self._is_guess:
            spans = [(0, len(text), WITHHELD)]
        elif use & (Use.SHELL | Use.POWERSHELL):
            spans, used = self.read(text, "shell" if Use.SHELL in use else "powershell", output)
        elif " " in text or Use.CODE in use:
            spans = self.read(text, "guess")[0]
        if Use.FIRST_LINE in use and (line := text.partition("\n")[0]):
            spans = [(0, len(line), "password"), *spans]

        parts = [
            (part, kind) for a, b, kind in spans for part in word.literals(start + a, start + b)
        ]
        self.words.append(Marked(word.text, [(*part.in_word, kind) for part, kind in parts]))
        self._spans += [(*part.in_script, kind) for part, kind in parts]
        if Use.SHELL not in use or text.lstrip("$").strip("{}") in word.variables[:1]:
            for name in word.variables:  # Those in a nested script have been met there.
                self._variables[name] |= use
        for script in word.substitutions:
            self._script(script, use)
        return used


def _secret_spans(text: str, use: Use) -> list[Span]:
    if _NO_SECRET.fullmatch(text):
        return []
    if use & _SECRET == Use.LOGINS:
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


def _union(uses: list[Use]) -> Use:
    return reduce(or_, uses, Use.NONE)
