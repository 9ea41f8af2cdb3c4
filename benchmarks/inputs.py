"""Tool calls for the fuzzer, built from a grammar or by damaging known commands."""

import ast
import random
import re
import shlex
from pathlib import Path

import collector.effects
from collector.effects.programs import PROGRAMS
from collector.model import Json
from collector.policy.packs import lite
from tests.collector.shell.scripts import script

PATHS = (
    *("", ".", "..", "/", "//", "~", "~/", "~nobody", "-", "--", "/tmp", "/dev/null", "/dev/stdin"),
    *(".env", "src", "src/main.py", "documents/..", "settings.txt", "~/.ssh/id_ed25519", ".git"),
    *("*", ".*", "**/*.py", "[a-", "[[:alpha:]]*", "{a,.env}", "{1..3}", "a:b", "host:", "@.env"),
)
WORDS = (
    *PATHS,
    *("''", "$v", '"$@"', "$1", "${v[@]}", "${v:-a}", "${v%/*}", "${v//a/b}", "${v:1:2}", "${!v}"),
    *("$HOME", "$(pwd)", "$(mktemp -d)", "<(ls)", "$((1+1))", "{}", "\\;", "+", "a=b", "=", "%s"),
    *("0", "-1", "9" * 30, "²", "'%*d'", "'\\'", "$'\\xff'", "HEAD:main", "+main", "file:///a"),
)
PIECES = (
    *"\\\n \t'\"`$(){}[]<>|&;#=!*?~,-/%:@\0\x01\x7f\u0130\u202e\ud800\udc80\U0001f600",
    *("\\\n", "$(", "${", "((", "<<", "<<<", "..", "&&", "||", "2>&1", "a" * 300),
)
JOINTS = (" ", "; ", " | ", " && ", " || ", "\n", " > ", " <<< ")
FIELDS = {
    "Read": ("file_path",),
    "Write": ("file_path", "content"),
    "Edit": ("file_path", "old_string", "new_string"),
    "MultiEdit": ("file_path", "edits"),
    "NotebookEdit": ("notebook_path", "new_source"),
    "Grep": ("pattern", "path", "glob"),
    "Glob": ("pattern", "path"),
    "Monitor": ("command",),
    "PowerShell": ("command",),
    "WebFetch": ("url",),
    "mcp__files__read": ("path",),
}
NOT_TEXT: tuple[object, ...] = (None, True, 1, 1.5, [], ["a"], [{}], {}, {"a": None})


class Inputs:
    def __init__(self, seed: int) -> None:
        self.chance = random.Random(seed)
        self.programs = sorted(PROGRAMS)
        examples = (rule["examples"] for rule in lite() if "examples" in rule)
        self.examples = [text for each in examples for text in (*each["match"], *each["pass"])]
        files = list(
            map(_vocabulary, sorted(Path(collector.effects.__file__).parent.rglob("*.py")))
        )
        # A program's options and verbs are in the files that name it.
        self.vocabulary = {
            program: [word for words in files if program in words for word in words] or ["-a"]
            for program in self.programs
        }

    def call(self) -> tuple[str, Json]:
        """A tool's name and its input."""
        if self.chance.random() < 0.9:
            return "Bash", {"command": self._sometimes_damaged(self._command())}
        tool = self.chance.choice(list(FIELDS))
        return tool, {name: self._value() for name in FIELDS[tool] if self.chance.random() < 0.9}

    def _value(self) -> object:
        path = "/".join(self.chance.choices(PATHS, k=self.chance.randint(1, 3)))
        text = self._sometimes_damaged(self.chance.choice([path, path, self._simple()]))
        return text if self.chance.random() < 0.9 else self.chance.choice(NOT_TEXT)

    def _command(self) -> str:
        if self.chance.random() < 0.3:
            skeleton = script(self.chance.getrandbits(32), depth=self.chance.randint(1, 3))
            return re.sub(r"\bp\d+\b", lambda _: self._simple(), skeleton)
        command = self._simple()
        while self.chance.random() < 0.4:
            command += self.chance.choice(JOINTS) + self._simple()
        return command

    def _simple(self) -> str:
        if self.chance.random() < 0.25:
            return self.chance.choice(self.examples)
        program = self.chance.choice(self.programs)
        return " ".join([program, *(self._word(program) for _ in range(self.chance.randrange(6)))])

    def _word(self, program: str) -> str:
        known, other = self.chance.choice(self.vocabulary[program]), self.chance.choice(WORDS)
        if self.chance.random() < 0.1:  # Code for a shell, an interpreter or a database.
            return shlex.quote(self.chance.choice([self._simple(), f"{known}({other!r})"]))
        known = shlex.quote(known)
        return self.chance.choice([known, known, other, other, f"{known}={other}", known + other])

    def _sometimes_damaged(self, text: str) -> str:
        while self.chance.random() < 0.4:
            start = self.chance.randint(0, len(text))
            end = start + self.chance.choice([0, 1, 1, 4, 16])
            repeated = text[start:end] * self.chance.choice([2, 8, 70])
            word = f" {self.chance.choice(WORDS)} "
            middle = self.chance.choice(["", repeated, word, self.chance.choice(PIECES)])
            text = text[:start] + middle + text[end:]
        return text


def _vocabulary(file: Path) -> list[str]:
    """The words in a module's strings, but for those of its sentences."""
    nodes = ast.walk(ast.parse(file.read_bytes()))
    values = (node.value for node in nodes if isinstance(node, ast.Constant))
    texts = (value for value in values if isinstance(value, str) and not value.endswith("."))
    return sorted({word for text in texts for word in text.split()})
