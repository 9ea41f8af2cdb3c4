"""Programs that make, copy, move and delete files."""

from __future__ import annotations

import os

from collector.effects.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Run, Table

COPY_VALUES = "-t --target-directory -S --suffix"
INSTALL_VALUES = f"{COPY_VALUES} -m --mode -o --owner -g --group"
MOST_TWINS = 20  # Telling them takes several looks at the disk for each.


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
    targets = destinations(run, sources, target)
    renamed = [a for a, b in zip(sources, targets, strict=True) if not _is_twin(run, a, b)]
    run.files("read", renamed, recursive=recursive)
    if run.program == "mv":
        run.files("delete", sources)
    keeps = options.has("-n --no-clobber -i --interactive") or "none" in options.values("--update")
    paths = [run.path(path) for path in targets if path]
    taken = {path for path in paths if not keeps and run.probe.exists(path)} - run.walker.tested
    run.files("write", [path for path in paths if path in taken], new_copy=False)
    run.files("write", [path for path in paths if path not in taken], new_copy=True)
    return ""


def _is_twin(run: Run, source: str, target: str) -> bool:
    """Whether these are the same place in two work trees, where a copy shows nothing new."""
    places = run.walker.findings.places
    if not places.work_trees or len(run.args) > MOST_TWINS:
        return False
    paths = [run.probe.resolve(run.path(path)) for path in (source, target)]
    trees = [places.work_tree(path) for path in paths]
    is_project = all(zone == "project" for path in paths for zone in places.locate(path, True))
    return is_project and paths[0].removeprefix(trees[0]) == paths[1].removeprefix(trees[1])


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
    **dict.fromkeys(("rm", "grm", "unlink", "shred"), rm),
    **dict.fromkeys(("rimraf", "del-cli"), rimraf),
    **dict.fromkeys(("cp", "mv", "install", "ln"), copy),
    "tee": tee,
    "sponge": tee,
    "truncate": truncate,
    "dd": dd,
}
