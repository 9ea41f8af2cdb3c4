"""Match a rule's program and words against a program that is run."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.model import Clause, ExcludedRun, RunEffect

# A word up to this long may be several options. A longer one, such as `-delete`, is only one.
LONGEST_CLUSTER = len("-xzvf")
VERSIONED = ("python", "pypy", "pip", "node", "ruby", "perl", "php")
SAME_PROGRAMS = {"python3": "python", "pypy3": "pypy", "pip3": "pip", "nodejs": "node"}
INTERPRETERS = """sh bash dash zsh ksh source . python pypy node tsx ts-node bun deno ruby perl
    php""".split()
# `python -m` runs the same program as these names do.
MODULES = ("pip", "pipx", "pytest", "twine", "alembic", "flask", "celery", "poetry", "uv")
LAUNCHERS = ("uv run", "poetry run", "pipenv run", "pdm run", "bundle exec", "bun run", "deno run")


def fits(clause: Clause, run: RunEffect) -> bool:
    """A rule covers its program under each of its names, and its script however that is started."""
    words = clause.get("words", [])
    for program in clause["program"]:
        if _is_program(program, run["program"]) and _are_given(words, run["args"]):
            return True
        script, rest = script_in(program, words)
        # With only a bare name to go by, `test -f a` must not be taken for `bash scripts/test`.
        is_distinct = rest or "script" in run or script in MODULES or os.path.splitext(script)[1]
        if script and is_distinct and _may_be_script(script, run) and _are_given(rest, run["args"]):
            return True
    return False


def is_excluded(run: RunEffect, exclusion: ExcludedRun) -> bool:
    """This is stricter than `fits`. A script that is started another way must be the same file."""
    words, path = exclusion.get("words", []), run.get("script", "")
    is_foreign = "interpreter" in run and path.startswith(("/", "…"))
    starts_alike = bool(words) and run["args"][: len(words)] == words
    for program in exclusion["program"]:
        is_named = program.lower() == run["program"].lower()
        if is_named and not is_foreign and _are_given(words, run["args"]):
            return True
        script, rest = script_in(program, words)
        if script and script not in MODULES:
            if os.path.normpath(script) == path and _are_given(rest, run["args"]):
                return True
        elif not path:  # It is an installed program, perhaps under another of its names.
            if starts_alike and _is_program(program, run["program"]):
                return True
            if script and _is_program(script, run["program"]) and run["args"][: len(rest)] == rest:
                return True
    return False


def script_in(program: str, words: list[str]) -> tuple[str, list[str]]:
    """The script or the module that a line such as `python manage.py flush` runs, and its words."""
    if words[1:] and f"{program} {words[0]}" in LAUNCHERS:
        is_script = "." in words[1] and not words[1].startswith(("-", *VERSIONED))
        return (words[1], words[2:]) if is_script else script_in(words[1], words[2:])
    if not words or usual_name(program) not in INTERPRETERS:
        return "", []
    if words[0] == "-m" and "".join(words[1:2]) in MODULES and usual_name(program) == "python":
        return words[1], words[2:]
    is_file = "." in words[0] or "/" in words[0] or words[0] == "artisan"
    return (words[0], words[1:]) if is_file and not words[0].startswith("-") else ("", [])


def usual_name(program: str) -> str:
    name = program.lower().removesuffix(".exe")
    return SAME_PROGRAMS.get(name, name)


def _is_program(wanted: str, program: str) -> bool:
    """`python` and `python3` cover `python3.12`. `python2` covers only its own versions."""
    wanted, program = usual_name(wanted), usual_name(program)
    if wanted.rstrip("0123456789.") not in VERSIONED or not program.startswith(wanted):
        return wanted == program
    version = program[len(wanted) :]
    is_version = not version.strip("0123456789.")
    return is_version and (wanted in VERSIONED or version[:1] in ("", "."))


def _may_be_script(wanted: str, run: RunEffect) -> bool:
    *folders, name = os.path.normpath(wanted).lower().split("/")
    if not _is_program(name, run["program"]):
        return False
    # The project's folder may be any of those above, so only the shorter path must agree.
    given = run.get("script", "").lower().split("/")[:-1]
    for folder, other in zip(reversed(folders), reversed(given), strict=False):
        if folder in ("..", "~") or "…" in other:
            break
        if folder != other:
            return False
    return True


def _are_given(words: list[str], args: list[str]) -> bool:
    given = set(args)
    for argument in args:
        given.update(_split_option(argument))
        if argument.startswith("-"):
            given.add(argument.partition("=")[0])
    for at, option in enumerate(words[:-1]):
        if len(option) == 2 and option[0] == "-" and option + words[at + 1] in given:
            given.update((option, words[at + 1]))  # `-X POST`, written as `-XPOST`
    return all(
        word in given
        or ((len(word) <= LONGEST_CLUSTER or "=" in word) and given.issuperset(_split_option(word)))
        for word in words
    )


def _split_option(word: str) -> list[str]:
    """Split `-rf` into `-r -f`, and `--x=y` into `--x y`."""
    if word.startswith("-") and word[1:].isalnum():
        return ["-" + letter for letter in word[1:]]
    return word.split("=", 1) if word.startswith("-") else [word]
