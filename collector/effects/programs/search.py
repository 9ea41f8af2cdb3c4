"""Programs that list files. Their output is a pattern for whatever they would find."""

from __future__ import annotations

from collector.effects.limits import bounded, joined
from collector.effects.marks import BELOW, MARKS, SOME, STAR, UNKNOWN, as_pattern, has
from collector.effects.options import Options
from collector.effects.programs.files import check_changes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from collector.effects.run import Run, Table

    # What to do, and the names that reach it.
    Actions = list[tuple[list[str], list[str]]]

COMMANDS = ("-exec", "-execdir", "-ok", "-okdir")
NAME_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename")
# These leave nearly everything in, so a search with no other test covers the whole folder.
BROAD = ("-depth", "-mindepth", "-maxdepth", "-xdev", "-prune", "-a", "-and", "-not")
FD_VALUES = "-t --type -e --extension -E --exclude -d --max-depth --min-depth"
FD_COMMANDS = ("-x", "--exec", "-X", "--exec-batch")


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
    run.files("list", folders, recursive=True)
    actions: Actions = []
    matched = _expression(iter(args[count:]), [STAR], actions)
    printed, shell = [], run.scope
    for (action, *command), names in actions or [(["-print"], matched)]:
        found = bounded(f"{folder}/{BELOW}/{name}" for folder in folders for name in names)
        if action == "-delete":
            run.files("delete", found)
            check_changes(run, found, recursive=False)
        elif action not in COMMANDS:
            printed += found
        for path in found if command else ():
            if action.endswith("dir"):
                path = run.path(path)
                run.move_to(f"{path.rpartition('/')[0]}/{SOME}")
            run.start_filled(command, "{}", path)
            run.scope = shell
    return joined(f"{path}\n" for path in printed) or UNKNOWN


def _expression(words: Iterator[str], given: list[str], actions: Actions) -> list[str]:
    """Which of the `given` names pass, up to a closing bracket. Actions are noted on the way."""
    passed: list[str] = []
    names, negated = given, False
    for word in words:
        left = names
        if word == ")":
            break
        if word in ("-o", "-or"):
            passed += names
            left = given
        elif word == "(":
            left = _expression(words, names, actions)
        elif word in COMMANDS:
            actions.append(([word, *_command(words)], names))
        elif word in ("-delete", "-print", "-print0"):
            actions.append(([word], names))
        elif word in NAME_TESTS:
            left = _named(word, as_pattern(next(words, "")), names)
        elif word == "-type":
            left = names if next(words, "") in ("f", "d") else _narrowed(names)
        elif word.startswith("-") and word[1:].isalpha() and word not in BROAD:
            left = _narrowed(names)
        names = names if negated else left
        negated = word in ("!", "-not")
    return list(dict.fromkeys(passed + names))


def _command(words: Iterator[str]) -> Iterator[str]:
    for word in words:
        if word in (";", "+"):
            return
        yield word


def _named(test: str, pattern: str, names: list[str]) -> list[str]:
    """A name is given with the folder that it must be in, as `dist/**/*.js` for `*/dist/*`."""
    folder, _, name = pattern.rpartition("/")
    if name != STAR or test in ("-name", "-iname"):
        return list(dict.fromkeys("".join([*old.rpartition("/")[:2], name]) for old in names))
    folder = folder.rpartition("/")[2]
    start = f"{folder}/{BELOW}/" if folder.strip(".") and not has(folder, MARKS) else ""
    return [start + old.rpartition("/")[2] for old in _narrowed(names)]


def _narrowed(names: list[str]) -> list[str]:
    return [SOME if name == STAR else name for name in names]


def fd(run: Run) -> str:
    end = next((at for at, word in enumerate(run.args) if word in FD_COMMANDS), len(run.args))
    options = Options(run.args[:end], FD_VALUES)
    pattern, *folders = options.operands or ["."]
    name = STAR if pattern in ("", ".") and not options.has("-e --extension") else SOME
    found = [f"{folder}/{BELOW}/{name}" for folder in folders or ["."]]
    run.files("list", folders or ["."], recursive=True)
    if not (command := run.args[end + 1 :]):
        return joined(f"{path}\n" for path in found)
    if not any("{" in word for word in command):
        command.append("{}")
    for path in found:
        run.start_filled(command, "{}", path)
    return UNKNOWN


PROGRAMS: Table = {"ls": ls, "find": find, "gfind": find, "fd": fd, "fdfind": fd}
