"""Programs that make, copy, move and delete files."""

from __future__ import annotations

import os

from collector.effects.text.marks import BELOW, MARKS, STAR, UNKNOWN, WILDCARDS, has, shown
from collector.effects.text.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Run, Table

COPY_VALUES = "-t --target-directory -S --suffix"
INSTALL_VALUES = f"{COPY_VALUES} -m --mode -o --owner -g --group -B -f"
DEVICE_VARIABLES = frozenset(("DEV", "DEVICE", "DISK", "DRIVE", "dev", "device", "disk", "drive"))
ALWAYS_RECURSIVE = ("rimraf", "del-cli", "trash", "trash-put", "rmtrash")


def rm(run: Run) -> str:
    options = Options(run.args, "-n --iterations -s --size" if run.program == "shred" else "")
    if options.has("--help --version --dry-run"):
        return ""
    recursive = run.program in ALWAYS_RECURSIVE or options.has("-r -R --recursive")
    run.files("delete", options.operands, recursive)
    check_changes(run, options.operands, recursive)
    return ""


def check_changes(run: Run, deleted: list[str], recursive: bool) -> None:
    """Deleting a folder, or all that it holds, loses the changes that are not committed."""
    for path in map(run.path, set(deleted)):
        folder = path.removesuffix(f"/{BELOW}/{STAR}")
        if (recursive or folder != path) and _holds_changes(run, folder.removesuffix(f"/{STAR}")):
            run.operation("discard-work")
            return


def _holds_changes(run: Run, folder: str) -> bool:
    if has(folder, MARKS) or run.probe.is_link(folder) or not run.probe.is_folder(folder):
        return False
    real = run.probe.resolve(folder)
    from collector.effects.disk.git_index import tracked

    return run.places.zone(real) == "project" and any(tracked(run.probe, real) or ())


def copy(run: Run) -> str:
    """`cp`, `mv`, `install` and `ln`. Giving a file a new name counts as reading it."""
    # BSD's `-S` takes no value, and GNU's takes the ending of a backup, which has no slash.
    pairs = list(zip(run.args, [*run.args[1:], ""], strict=False))
    args = [word for word, after in pairs if word != "-S" or not ("/" in after or after[:1] == "-")]
    options = Options(args, INSTALL_VALUES if run.program == "install" else COPY_VALUES)
    folders = options.values("-t --target-directory")
    *sources, target = [*options.operands, *folders[-1:]] or [""]
    recursive = run.program == "mv" or options.has("-r -R -a --recursive --archive")
    pairs = list(zip(sources, _destinations(run, sources, target), strict=True))
    run.files("read", [old for old, new in pairs if not _is_twin(run, old, new)], recursive)
    if run.program == "mv":
        is_folder = any(run.probe.is_folder(run.path(path)) for path in sources)
        run.files("delete", sources, is_folder, "remove" if target == "/dev/null" else "move")
    keeps = options.has("-n --no-clobber -i --interactive") or "none" in options.values("--update")
    copy_to(run, sources, target, keeps)
    if run.program == "cp" and target != "/dev/null":
        run.walker.copied.update(os.path.normpath(run.path(path)) for path in sources)
    for old, new in pairs if run.program == "ln" and options.has("-s --symbolic") else ():
        link = os.path.normpath(run.path(new))
        run.places.links[link] = os.path.join(os.path.dirname(link), old)
    return ""


def copy_to(run: Run, sources: list[str], target: str, keeps: bool = False) -> None:
    """A copy replaces nothing if it `keeps` what is there, or if the script has looked first."""
    ways: dict[str, list[str]] = {"replace": [], "create": []}
    sources = _expanded(run, sources)
    for old, new in zip(sources, _destinations(run, sources, target), strict=True):
        if (text := run.places.contents(run.path(old))) != UNKNOWN:
            run.write(new, text)
        elif new:
            is_safe = keeps or run.path(new) in run.walker.tested
            ways["create" if is_safe or not run.probe.exists(run.path(new)) else "replace"].append(
                new
            )
    for how, paths in ways.items():
        run.files("write", paths, how=how)


def _is_twin(run: Run, source: str, target: str) -> bool:
    """Whether these are the same place in two work trees, where a copy shows nothing new."""
    places = run.places
    if os.path.basename(source) != os.path.basename(target) or not places.work_trees:
        return False
    paths = [run.probe.resolve(run.path(path)) for path in (source, target)]
    trees = [places.work_tree(path) for path in paths]
    is_project = all(places.zone(path) == "project" for path in paths)
    return is_project and paths[0].removeprefix(trees[0]) == paths[1].removeprefix(trees[1])


def _destinations(run: Run, sources: list[str], target: str) -> list[str]:
    if len(sources) == 1 and not (target.endswith("/") or run.probe.is_folder(run.path(target))):
        return [target]
    return [os.path.join(target, os.path.basename(source.rstrip("/"))) for source in sources]


def _expanded(run: Run, sources: list[str]) -> list[str]:
    """A glob names what is in the source's folder, not what is in the target's."""
    found = []
    for source in sources:
        matched = run.places.expand(run.path(source)) if has(source, WILDCARDS) else [source]
        found += matched or [shown(source)]
    return found


def mkdir(run: Run) -> str:
    for path in Options(run.args, "-m --mode").operands:
        run.places.make(run.path(path))
    return ""


def touch(run: Run) -> str:
    run.files("write", Options(run.args, "-d --date -r --reference -t").operands, how="create")
    return ""


def tee(run: Run) -> str:
    options, text = Options(run.args), run.stdin.rest()
    for path in options.operands:
        run.write(path, text or UNKNOWN, "change" if options.has("-a --append") else "replace")
    return text if run.program == "tee" else ""


def truncate(run: Run) -> str:
    options = Options(run.args, "-s --size -r --reference")
    run.files("write", options.operands)
    if "0" in options.values("-s --size"):  # To empty all that a search finds is to delete it.
        run.files("delete", [path for path in options.operands if BELOW in path])
    return ""


def dd(run: Run) -> str:
    given = dict(word.partition("=")[::2] for word in run.args)
    run.files("read", [given.get("if", "")])
    text = run.filtered([given.get("if", "-")])
    run.write(given.get("of", ""), text)
    if given.get("of") == UNKNOWN and DEVICE_VARIABLES.intersection(run.walker.consulted):
        run.operation("erase-disk")
    return "" if "of" in given else text


PROGRAMS: Table = {
    f"rm grm unlink shred srm {' '.join(ALWAYS_RECURSIVE)}": rm,
    "cp mv install ln": copy,
    "mkdir": mkdir,
    "touch": touch,
    "tee sponge": tee,
    "truncate": truncate,
    "dd": dd,
}
