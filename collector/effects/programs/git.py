"""Git."""

from __future__ import annotations

from collector.effects.marks import SOME, STAR, UNKNOWN, has, shown
from collector.effects.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Run, Table

BRANCH = "<branch>"  # Set once the script itself has switched branches.
NEW_BRANCH = "-b -B -c -C --create"
GLOBAL_VALUES = "-C -c --git-dir --work-tree --namespace --config-env"


def git(run: Run) -> str | None:
    shell = run.scope
    options = Options(run.args, GLOBAL_VALUES, in_order=True)
    for folder in options.values("-C"):
        run.move_to(folder)
    match options.operands:
        case ["push", *args]:
            _push(run, Options(args, "-o --push-option --repo --receive-pack --exec"))
        case ["checkout" | "switch", *args] if "--" not in args and not options.has("-C"):
            switch = Options(args, NEW_BRANCH)
            branches = [name for name in switch.operands if not run.probe.exists(run.path(name))]
            for branch in (switch.values(NEW_BRANCH) + branches)[:1]:
                shell.assign(BRANCH, STAR if branch == "-" else branch)
        case ["add" | "blame", *args]:
            run.files("read", Options(args).operands)
        case ["diff", *args] if "--no-index" in args:
            run.files("read", Options(args).operands)
        case ["show" | "cat-file", *args]:  # As in `HEAD:.env`.
            run.files("read", [name.partition(":")[2] for name in Options(args).operands])
        case ["rev-parse", "--show-toplevel"]:
            return run.probe.repository(run.scope.folder) or None
        case ["branch", "--show-current"] | ["rev-parse", "--abbrev-ref", "HEAD"]:
            return _current_branch(run)
        case ["rev-parse", *args] if "HEAD" in args:
            return SOME
    return None


def _push(run: Run, options: Options) -> None:
    if options.has("-n --dry-run -h --help"):
        return
    force = "none"
    if options.has("-f --force --mirror"):
        force = "force"
    elif options.has("--force-with-lease"):
        force = "lease"
    default = STAR if options.has("--all --branches --mirror") else "HEAD"
    for refspec in options.operands[1:] or [default]:
        branch = refspec.removeprefix("+").rpartition(":")[2].removeprefix("refs/heads/")
        if branch in ("HEAD", "@"):
            branch = _current_branch(run)
        run.report(
            "push",
            force="force" if refspec.startswith("+") else force,
            branch=shown(branch.replace(UNKNOWN, STAR).replace(SOME, STAR)),
        )


def _current_branch(run: Run) -> str:
    if run.scope.holder(BRANCH):
        return run.scope.get(BRANCH)
    folder = run.scope.folder
    return STAR if has(folder, UNKNOWN) else run.probe.branch(run.probe.resolve(folder)) or STAR


PROGRAMS: Table = {"git": git}
