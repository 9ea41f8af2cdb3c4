"""Find the formatter or the linter that a project already has for a file."""

import os
import shlex
import shutil
from typing import NamedTuple

from collector.effects.disk.paths import holds
from collector.effects.disk.repository import top_of
from collector.shell.patterns import matches
from collector.tasks.job import Job, Skipped
from collector.tasks.processes import OFFLINE, Completed, Process
from collector.tasks.trust import is_named

PROGRAM_FOLDERS = ("node_modules/.bin", ".venv/bin", "venv/bin")
SCRIPTS = "*.js *.jsx *.mjs *.cjs *.ts *.tsx *.mts *.cts *.vue"


class Tool(NamedTuple):
    """A project uses the tool if it has one of the `configs`.

    Each is a pattern for a file's name. After a colon comes any text that the file must hold.
    """

    files: str
    command: str
    configs: str = ""


RUFF = "ruff.toml .ruff.toml pyproject.toml:[tool.ruff"
FORMATTERS = (
    Tool("*.py *.pyi", "black --quiet {file}", "pyproject.toml:[tool.black]"),
    Tool("*.py *.pyi", "ruff format --quiet --force-exclude {file}", RUFF),
    Tool(
        f"{SCRIPTS} *.css *.scss *.less *.html *.json *.md *.yaml *.yml",
        "prettier --write --ignore-unknown {file}",
        '.prettierrc* prettier.config.* package.json:"prettier"',
    ),
    Tool("*.go", "gofmt -w {file}", "go.mod"),
    # Given a name, rustfmt would rewrite the file's submodules too. So it is a filter here.
    Tool("*.rs", "rustfmt --edition {edition}", "Cargo.toml"),
)
LINTERS = (
    Tool(
        "*.py *.pyi",
        "ruff check --quiet --no-fix --force-exclude --output-format concise {file}",
        RUFF,
    ),
    Tool("*.py", "flake8 {file}", ".flake8 setup.cfg:[flake8] tox.ini:[flake8]"),
    Tool(SCRIPTS, "eslint {file}", "eslint.config.* .eslintrc*"),
    Tool("*.go", "go vet {folder}", "go.mod"),
    Tool("*.sh *.bash", "shellcheck --format gcc {file}", ".shellcheckrc"),
)


class Command(NamedTuple):
    words: list[str]
    folder: str
    is_filter: bool = False  # It reads the file from standard input, and prints the result.

    @property
    def name(self) -> str:
        return os.path.basename(self.words[0])

    def run(self, seconds: float, given: bytes = b"") -> Completed:
        return Process(self.words, self.folder, given, **OFFLINE).wait(seconds)


def choose(job: Job, path: str, known: tuple[Tool, ...]) -> Command | None:
    """An admin's tool comes first. A file outside the project is left alone."""
    project = top_of(job.probe, job.probe.project) or job.probe.project
    if not holds(project, path) or not os.path.isfile(path):
        return None
    top = top_of(job.probe, path) or project  # A clone inside the project is its own repository.
    folders = [os.path.dirname(path)]
    while folders[-1] != top:
        folders.append(os.path.dirname(folders[-1]))
    added = (Tool(each["files"], each["run"]) for each in job.rule["task"]["commands"])
    for tool in (*added, *known):
        if not any(matches(pattern, os.path.basename(path)) for pattern in tool.files.split()):
            continue
        configured = (each for each in folders if _is_configured(job, each, tool))
        if folder := next(configured, "") if tool.configs else top:
            if not is_named(top, job.rule.get("repositories", [])):
                raise Skipped("the rule does not name this repository, with its owner")
            job.read_text(path)  # It raises Skipped for a binary or huge file.
            return _command_for(job, tool, path, folder, folders)
    return None


def _is_configured(job: Job, folder: str, tool: Tool) -> bool:
    for pattern, _, text in (each.partition(":") for each in tool.configs.split()):
        found = (name for name in job.probe.names(folder) if matches(pattern, name))
        if any(text.encode() in job.probe.read(f"{folder}/{name}", 1 << 20) for name in found):
            return True
    return False


def _command_for(job: Job, tool: Tool, path: str, folder: str, folders: list[str]) -> Command:
    name, *arguments = shlex.split(tool.command)
    places = (f"{each}/{below}" for each in folders for below in PROGRAM_FOLDERS)
    wanted = os.path.join(folder, name) if "/" in name else name
    program = shutil.which(wanted, path=os.pathsep.join([*places, *os.get_exec_path()]))
    if not program:
        raise Skipped(f"the project uses {name}, and it is not installed")
    # The path is absolute and is one argument, so it is never taken for an option or for code.
    values = {"{file}": path, "{folder}": os.path.dirname(path)}
    if is_filter := "{edition}" in arguments:
        values["{edition}"] = _edition(job, folders)
    elif values.keys().isdisjoint(arguments):
        arguments.append("{file}")
    return Command([program, *(values.get(word, word) for word in arguments)], folder, is_filter)


def _edition(job: Job, folders: list[str]) -> str:
    for folder in folders:  # A crate may take its edition from its workspace.
        for line in job.probe.read(f"{folder}/Cargo.toml", 1 << 20).splitlines():
            key, _, value = line.partition(b"=")
            if key.strip() == b"edition" and (year := value.strip(b" \"'")[:4]).isdigit():
                return year.decode()
    return "2015"
