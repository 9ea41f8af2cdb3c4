"""Ask Claude Code whether it would load a settings file.

It ignores a whole file, our hooks included, for mistakes that only it can list. `claude doctor`
names them, but in the same list as mistakes that cost only one entry, and it always exits 0. So
it is shown a copy whose `env` sets variables to a value that it complains of. If that
complaint is in its report, it has loaded the file.

It runs in an empty home and folder, where it finds no project, no MCP server and no credentials.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from collector.agents.claude import OLDEST_VERSION
from collector.agents.claude.settings import files
from collector.agents.installation import NoAnswer
from collector.protocol import is_older
from collector.redaction.secrets import redact

CACHE_NAME, CACHE_VERSION, MAX_CACHED = "doctor.json", 1, 50
CANARY = "hookwatch-canary"
# Either is enough, because managed settings may set the other.
CANARY_VARIABLES = ("BASH_MAX_OUTPUT_LENGTH", "CLAUDE_CODE_MAX_OUTPUT_TOKENS")
MAX_REASONS = 5
_MISTAKE = re.compile(r"^- .*?/\.claude/settings\.json(?: \u203a|:) (.+)", re.MULTILINE)
_COSTS_ONE_ENTRY = re.compile(r"(was|entry) (skipped|removed|ignored)")


class Doctor:
    def __init__(self, program: str, state: str | Path, seconds: float = 20) -> None:
        """Answers are cached in the folder `state`. Each run may take `seconds`."""
        self.program, self.folder, self.seconds = program, Path(state), seconds

    @cached_property
    def version(self) -> str:
        """Such as "2.1.358", or "" if the program does not tell."""
        if not self.program:
            return ""
        with suppress(NoAnswer), self._empty_home() as home:
            if found := re.search(r"\d+\.\d+\.\d+", self._run(home, "--version")):
                return found[0]
        return ""

    def faults(self, data: bytes) -> list[str]:
        """Why it would ignore a file that holds `data`. The list is empty if it would load it."""
        if not (version := self.version):
            raise NoAnswer("no working `claude` was found")
        if is_older(version, OLDEST_VERSION):  # Its doctor is interactive.
            raise NoAnswer(f"Claude Code {version} is too old to be asked")
        key, answers = f"{version} {sha256(data).hexdigest()}", self._read_cache()
        if key not in answers:
            answers[key] = self._ask(data)
            self._save_cache(answers)
        return answers[key]

    def why_ignored(self, data: bytes) -> list[str]:
        try:
            return self.faults(data)
        except NoAnswer:  # Then we look for the few faults that we know of.
            return list(files.faults(files.parse(data)))

    def _ask(self, data: bytes) -> list[str]:
        is_loaded, reasons = self._examine(data)
        if is_loaded:
            return []
        if not self._examine(b"{}")[0]:  # A later release may word its report another way.
            raise NoAnswer("the report of `claude doctor` was not understood")
        return reasons[:MAX_REASONS] or ["of something that `claude doctor` does not name"]

    def _examine(self, data: bytes) -> tuple[bool, list[str]]:
        """Whether it loads a copy of `data`, and the mistakes that it finds there."""
        with self._empty_home() as home:
            (home / ".claude").mkdir()
            (home / ".claude/settings.json").write_bytes(_with_canary(data))
            report = self._run(home, "--strict-mcp-config", "doctor")
        mistakes = (each for each in _MISTAKE.findall(report) if not _COSTS_ONE_ENTRY.search(each))
        return CANARY in report, [_as_reason(each) for each in mistakes]

    @contextmanager
    def _empty_home(self) -> Iterator[Path]:
        parent = self.folder if self.folder.is_dir() else None  # Before enrolment there is none.
        try:
            with tempfile.TemporaryDirectory(prefix="doctor-", dir=parent) as name:
                # It would ask npm where packages go. That is slow, and npm may use the network.
                Path(name, "npm").symlink_to(shutil.which("false", path=os.defpath) or os.devnull)
                # One that npm installed may need the Node.js that is beside it.
                Path(name, "node").symlink_to(Path(self.program).with_name("node"))
                yield Path(name)
        except OSError as error:
            raise NoAnswer(f"`claude` could not be run ({error.strerror})") from None

    def _run(self, home: Path, *arguments: str) -> str:
        environment = {
            "HOME": str(home),
            "TMPDIR": str(home),
            "PATH": os.pathsep.join([str(home), os.defpath]),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
        try:
            done = subprocess.run(
                [self.program, *arguments],
                cwd=home,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=self.seconds,
            )
        except subprocess.TimeoutExpired:
            raise NoAnswer(f"`claude` did not answer within {self.seconds:g} seconds") from None
        if done.returncode:
            raise NoAnswer(f"`claude {arguments[-1]}` ended with status {done.returncode}")
        return done.stdout.decode(errors="replace")

    def _read_cache(self) -> dict[str, list[str]]:
        with suppress(OSError, ValueError, KeyError, TypeError):
            kept = json.loads((self.folder / CACHE_NAME).read_bytes())
            if kept["v"] == CACHE_VERSION:
                return dict(kept["answers"])
        return {}

    def _save_cache(self, answers: dict[str, list[str]]) -> None:
        kept = {"v": CACHE_VERSION, "answers": dict(list(answers.items())[-MAX_CACHED:])}
        with suppress(OSError):  # A cache that is missing or half written only costs time.
            (self.folder / CACHE_NAME).write_text(json.dumps(kept))


def _as_reason(mistake: str) -> str:
    """Word a mistake to follow "because". It may quote the file, so it is redacted."""
    where, _, what = redact(mistake)[:300].rstrip(".").partition(": ")
    return f"{where} is wrong ({what})" if what and " " not in where else f"{where} {what}".strip()


def _with_canary(data: bytes) -> bytes:
    content = files.parse(data)
    if isinstance(variables := content.get("env", {}), dict):
        # Under their own names they could turn its network traffic on, or give it a key.
        unused = {
            f"UNUSED_{index}": "" if isinstance(value, str) else value
            for index, value in enumerate(variables.values())
        }
        content["env"] = unused | dict.fromkeys(CANARY_VARIABLES, CANARY)
    copy = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
    return copy.encode(errors="backslashreplace").ljust(len(data))  # Size alone can be the fault.
