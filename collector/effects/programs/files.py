"""Programs that make, copy, move and delete files."""

from __future__ import annotations

import os

from collector.effects.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Run, Table

COPY_VALUES = "-t --target-directory -S --suffix"
INSTALL_VALUES = f"{COPY_VALUES} -m --mode -o --owner -g --group"


def rm(run: Run) -> str:
    options = Options(run.args, "-n --iterations -s --size" if run.program == "shred" else "")
    if not options.has("--help --version"):
        run.files("delete", options.operands, recursive=options.has("-r -R --recursive"))
    return ""


def rimraf(run: Run) -> str:
    run.files("delete", Options(run.args).operands, recursive=True)
    return ""


def copy(run: Run) -> str:
    """`cp`, `mv`, `install` and `ln`. Giving a file a new name counts as reading it."""
    options = Options(run.args, INSTALL_VALUES if run.program == "install" else COPY_VALUES)
    folders = options.values("-t --target-directory")
    *sources, target = [*options.operands, *folders[-1:]] or [""]
    recursive = run.program == "mv" or options.has("-r -R -a --recursive --archive")
    run.files("read", sources, recursive=recursive)
    if run.program == "mv":
        run.files("delete", sources)
    for written in destinations(run, sources, target):
        path = run.path(written)
        keeps = options.has("-n --no-clobber") or path in run.walker.tested
        run.files("write", [written], new_copy=keeps or not run.probe.exists(path))
    return ""


def destinations(run: Run, sources: list[str], target: str) -> list[str]:
    if len(sources) == 1 and not (target.endswith("/") or run.probe.is_folder(run.path(target))):
        return [target]
    return [os.path.join(target, os.path.basename(source.rstrip("/"))) for source in sources]


def tee(run: Run) -> str:
    run.files("write", Options(run.args).operands)
    return run.stdin.rest()


def truncate(run: Run) -> str:
    run.files("write", Options(run.args, "-s --size -r --reference").operands)
    return ""


def dd(run: Run) -> None:
    for kind, prefix in (("read", "if="), ("write", "of=")):
        run.files(kind, [word[len(prefix) :] for word in run.args if word.startswith(prefix)])


PROGRAMS: Table = {
    "rm": rm,
    "unlink": rm,
    "shred": rm,
    "rimraf": rimraf,
    **dict.fromkeys(("cp", "mv", "install", "ln"), copy),
    "tee": tee,
    "sponge": tee,
    "truncate": truncate,
    "dd": dd,
}
