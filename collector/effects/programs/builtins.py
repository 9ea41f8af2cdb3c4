"""Commands that change the shell itself."""

from __future__ import annotations

import os

from collector.effects.marks import UNKNOWN
from collector.effects.options import Options
from collector.effects.run import Input

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Run, Table

PUSHED = "<pushed folders>"


def cd(run: Run) -> str:
    target = (Options(run.args).operands or [run.scope.get("HOME")])[0]
    if run.program == "pushd":
        run.scope.assign(PUSHED, run.scope.folder, *run.scope.items(PUSHED)[:64])
    path = run.scope.get("OLDPWD") if target == "-" else run.path(target)
    run.scope.enter(path if path.startswith(UNKNOWN) else os.path.normpath(path))
    return ""


def popd(run: Run) -> str:
    folder, *others = run.scope.items(PUSHED) or [UNKNOWN]
    run.scope.enter(folder)
    run.scope.assign(PUSHED, *others)
    return ""


def export(run: Run) -> str:
    run.scope.exported.update(run.args)
    return ""


def unset(run: Run) -> str:
    for name in Options(run.args).operands:
        run.scope.assign(name)
    return ""


def set_(run: Run) -> str:
    if "--" in run.args:
        run.scope.assign("@", *run.args[run.args.index("--") + 1 :])
    return ""


def shift(run: Run) -> str:
    arguments = run.scope.items("@")
    is_known = run.args in ([], ["1"]) and arguments != [UNKNOWN]
    run.scope.assign("@", *(arguments[1:] if is_known else [UNKNOWN]))
    return ""


def read(run: Run) -> str:
    options = Options(run.args, "-a -d -i -n -N -p -t -u")
    names = options.operands + options.values("-a") or ["REPLY"]
    line = run.stdin.line()
    for name in names:
        run.scope.assign(name, line if len(names) == 1 else UNKNOWN)
    return ""


def mapfile(run: Run) -> str:
    names = Options(run.args, "-d -n -O -s -u -C -c").operands or ["MAPFILE"]
    run.scope.assign(names[0], *run.stdin.rest().splitlines())
    return ""


def test(run: Run) -> str:
    run.walker.tested.update(map(run.path, run.args))
    return ""


def eval_(run: Run) -> str:
    return run.walker.script(" ".join(run.args), run.scope, run.stdin)


def source(run: Run) -> None:
    if run.args[:1] == ["/dev/stdin"]:
        run.walker.script(run.stdin.rest(), run.scope, Input(""))
    run.files("read", run.args[:1])


def trap(run: Run) -> str:
    """The handler is followed last, when the variables that it uses have their values."""
    if len(operands := Options(run.args, in_order=True).operands) > 1:
        run.walker.traps.append((operands[0], run.scope))
    return ""


PROGRAMS: Table = {
    "cd": cd,
    "pushd": cd,
    "popd": popd,
    "export": export,
    "unset": unset,
    "set": set_,
    "shift": shift,
    "read": read,
    "mapfile": mapfile,
    "readarray": mapfile,
    "test": test,
    "[": test,
    "eval": eval_,
    "source": source,
    ".": source,
    "trap": trap,
}
