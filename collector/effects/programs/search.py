"""Programs that list files. Their output is a pattern for whatever they would find."""

from __future__ import annotations

from itertools import takewhile

from collector.effects.marks import BELOW, SOME, STAR, as_pattern
from collector.effects.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Run, Table

ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
# These leave nearly everything in, so a search with no other test covers the whole folder.
BROAD = frozenset(("-type", "-depth", "-mindepth", "-maxdepth", "-xdev", "-print", "-print0", "-a"))


def ls(run: Run) -> str | None:
    options = Options(run.args, "-I --ignore -w --width")
    run.files("list", options.operands or ["."], recursive=options.has("-R --recursive"))
    if options.has("-d"):
        return "".join(f"{path}\n" for path in options.operands)
    return None if options.operands or options.has("-l") else f"./{STAR}\n"


def find(run: Run) -> str:
    args = [word for word in run.args if word not in ("-H", "-L", "-P", "-E")]
    count = next((at for at, word in enumerate(args) if word[:1] in "-(!"), len(args))
    folders = args[:count] or ["."]
    names, commands = _expression(args[count:])
    found = [f"{folder}/{BELOW}/{name}" for folder in folders for name in names]
    run.files("list", folders, recursive=True)
    for command in commands:
        for path in found:
            if command == ["-delete"]:
                run.files("delete", [path])
            else:
                run.start([word.replace("{}", path) for word in command])
    return "".join(f"{path}\n" for path in found)


def _expression(words: list[str]) -> tuple[list[str], list[list[str]]]:
    """The names that a search can find, and the commands that it runs on them."""
    names: list[str] = []
    commands = []
    narrowed = negated = False
    rest = iter(words)
    for word in rest:
        if word in ACTIONS:
            commands.append(list(takewhile(lambda part: part not in (";", "+"), rest)))
        elif word == "-delete":
            commands.append([word])
        elif word in ("-name", "-iname") and not negated:
            names.append(as_pattern(next(rest, "")))
        elif word == "-prune":
            names, narrowed = [], True
        elif word.startswith("-") and word not in BROAD and word != "-not":
            narrowed = narrowed or not negated
        negated = word in ("!", "-not")
    return names or [SOME if narrowed else STAR], commands


PROGRAMS: Table = {"ls": ls, "find": find}
