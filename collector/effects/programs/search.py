"""Programs that list files. Their output is a pattern for whatever they would find."""

from __future__ import annotations

from collector.effects.text.limits import joined
from collector.effects.text.marks import BELOW, SOME, STAR, UNKNOWN
from collector.effects.text.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Run, Table

FD_VALUES = "-t --type -e --extension -E --exclude -d --max-depth --min-depth"
FD_COMMANDS = ("-x", "--exec", "-X", "--exec-batch")


def ls(run: Run) -> str | None:
    options = Options(run.args, "-I --ignore -w --width")
    run.files("list", options.operands or ["."], recursive=options.has("-R --recursive"))
    if options.has("-d"):
        return "".join(f"{path}\n" for path in options.operands)
    return None if options.operands or options.has("-l") else f"./{STAR}\n"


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


PROGRAMS: Table = {"ls": ls, "fd": fd, "fdfind": fd}
