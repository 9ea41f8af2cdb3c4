"""Git, and a little of its kin."""

from __future__ import annotations

from collector.effects.disk.repository import branch_of
from collector.effects.programs.git_losses import report_losses
from collector.effects.programs.phrases import meaning, operations
from collector.effects.programs.readers import grep
from collector.effects.text.marks import BELOW, MARKS, SOME, STAR, UNKNOWN, has, shown
from collector.effects.text.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Run, Table

NEW_BRANCH = "-b -B -c -C --create --orphan"
GLOBAL_VALUES = "-C -c --git-dir --work-tree --namespace --config-env"
COMMIT_VALUES = "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer"
DIFF_VALUES = "-S -G -n --grep --author"
CLONE_VALUES = "-b --branch --depth -o --origin -c --config --filter --reference"
PUSH_VALUES = "-o --push-option --repo --receive-pack --exec"
NO_CONTENT = "--stat --numstat --shortstat --name-only --name-status --quiet -s --no-patch"
API_BRANCHES = "/git/refs/heads/"
API_PUSHES = {
    "delete": f"api *{API_BRANCHES}* -x=delete|--method=delete|-xdelete",
    "force": f"api *{API_BRANCHES}* -f=force=true|--field=force=true",
}


def git(run: Run) -> str | None:
    options = Options(run.args, GLOBAL_VALUES, in_order=True)
    for folder in options.values("-C"):
        run.move_to(folder)
    for folder in options.values("--work-tree"):
        run.move_to(folder)
    subcommand, *run.args = options.operands or [""]
    for setting in options.values("-c"):
        if (alias := setting.removeprefix(f"alias.{subcommand}=")) != setting:
            return run.start_shell(
                f'{alias[1:] if alias[:1] == "!" else "git " + alias} "$@"', run.args
            )
    report_losses(run, subcommand)
    _follow_branch(run, subcommand)
    _touch_files(run, subcommand)
    match options.operands:
        case ["push", *args]:
            _push(run, Options(args, PUSH_VALUES))
        case ["add" | "stage", *args]:
            _stage(run, Options(args))
        case ["rm" | "restore" | "reset" as verb, *args] if _unstages(verb, args):
            _staged(run, [path for path in Options(args).operands if path != "HEAD"], "undo")
        case ["commit", *args]:
            _commit(run, Options(args, COMMIT_VALUES))
        case ["clone", *args] if len(named := Options(args, CLONE_VALUES).operands) in (1, 2):
            name = named[0].rstrip("/").rpartition("/")[2].removesuffix(".git")
            run.places.make(run.path(named[1] if named[1:] else name))
        case ["rebase", *args]:
            for script in Options(args, "-x --exec").values("-x --exec"):
                run.start_shell(script)
        case ["submodule", "foreach", *args]:
            run.move_to(SOME)
            run.start_shell(" ".join(Options(args, in_order=True).operands))
        case ["rev-parse", "--show-toplevel"]:
            return run.places.work_tree(run.scope.folder) or None
        case ["rev-parse", "--git-dir" | "--git-common-dir"]:
            return ".git"
        case ["branch", "--show-current"] | ["rev-parse", "--abbrev-ref", "HEAD"]:
            return branches_of(run)[-1]
        case ["symbolic-ref", *args] if "--short" in args and "HEAD" in args:
            return branches_of(run)[-1]
        case ["rev-parse", *args] if "HEAD" in args:
            return SOME
        case ["ls-files", *args]:
            is_all = set(args) <= {"-z", "-o", "--others", "--exclude-standard"}
            return f"./{BELOW}/{STAR}\n" if is_all else f"{SOME}\n"
    return None


def _touch_files(run: Run, subcommand: str) -> None:
    options = Options(run.args, DIFF_VALUES if subcommand in ("diff", "log", "show") else "")
    # A leading colon starts a pathspec that leaves files out, as in `:!.env`.
    paths = [path for path in options.operands if not path.startswith((":!", ":^", ":("))]
    match subcommand:
        case "grep":
            grep(run)
        case "add" | "blame" if not options.has("--dry-run") and "-n" not in run.args:
            run.files("read", paths)
        case "show" | "diff" | "cat-file" if not options.has(f"{NO_CONTENT} -e -t"):
            run.files("read", [path.rpartition(":")[2] for path in paths])  # As in `HEAD:.env`.
        case "log" if options.has("-p --patch"):
            run.files("read", paths)
        case "checkout" if "--" in run.args:
            run.files("write", run.args[run.args.index("--") + 1 :], how="change")
        case "mv" if not options.has("-n --dry-run"):
            run.files("delete", paths[:-1], how="move")
        case "rm" if not options.has("--cached -n --dry-run"):
            run.files("delete", paths)


def _follow_branch(run: Run, subcommand: str) -> None:
    """Note a change of branch, which decides where a later push goes."""
    options = Options(run.args, NEW_BRANCH)
    new = options.values(NEW_BRANCH)
    match subcommand, *options.operands:
        case ("checkout" | "switch", *_) if new:
            branches_of(run).append(new[0])
            run.walker.new_branches.add(new[0])
        case ("checkout" | "switch", "-"):
            branches = branches_of(run)
            branches.append(branches[-2] if len(branches) > 1 else UNKNOWN)
        case ("checkout" | "switch", name) if not _is_restore(run, options, name):
            branches_of(run).append(name.partition("/")[2] if options.has("-t --track") else name)
        case ("branch", name) if options.has("-m -M --move"):
            branches_of(run).append(name)
        case ("worktree", "add", folder, *start) if _is_new(run, folder):
            tree = run.probe.resolve(run.path(folder))
            run.places.work_trees.append(tree)
            run.places.make(tree)
            run.walker.branches[tree] = [*new, *start, tree.rpartition("/")[2]][:1]


def _is_new(run: Run, folder: str) -> bool:
    return not (folder.startswith(UNKNOWN) or run.probe.exists(run.path(folder)))


def _is_restore(run: Run, options: Options, name: str) -> bool:
    """Whether `git checkout NAME` is about a file."""
    is_path = "--" in run.args[:-1] or run.probe.exists(run.path(name))
    return is_path or options.has("--ours --theirs -p --patch")


def branches_of(run: Run) -> list[str]:
    """The branches that this work tree has been on during the call. The last is the present one."""
    folder = run.scope.folder
    is_known = not has(folder, MARKS)
    tree = run.places.work_tree(folder) if is_known else folder
    if tree not in run.walker.branches:
        run.walker.branches[tree] = [(is_known and branch_of(run.probe, tree)) or UNKNOWN]
    return run.walker.branches[tree]


def _stage(run: Run, options: Options) -> None:
    if not options.has("-n --dry-run"):
        how = "force" if options.has("-f --force") else "all"
        _staged(run, options.operands, "tracked" if options.has("-u --update") else how)


def _unstages(verb: str, args: list[str]) -> bool:
    return "--staged" in args if verb == "restore" else "--soft" not in args


def _staged(run: Run, paths: list[str], how: str) -> None:
    """Git matches a pattern itself, and what is not known could be anything."""
    known = [] if has("".join(paths), UNKNOWN + SOME) else list(map(shown, paths))
    folder = shown(run.scope.folder)
    run.walker.findings.add("stage", run.source, folder=folder, paths=known or [":/"], how=how)


def _commit(run: Run, options: Options) -> None:
    if options.has("--dry-run"):
        return
    if options.has("-a --all") or options.operands:
        _staged(run, options.operands, "tracked")
    run.walker.findings.add("commit", run.source, folder=shown(run.scope.folder))


def _push(run: Run, options: Options) -> None:
    if options.has("-n --dry-run -h --help"):
        return
    force = "plain"
    if options.has("-f --force --mirror"):
        force = "force"
    elif options.has("--force-with-lease"):
        force = "lease"
    default = STAR if options.has("--all --branches --mirror") else "HEAD"
    for refspec in options.operands[1:] or [default]:
        branch = refspec.removeprefix("+").rpartition(":")[2].removeprefix("refs/heads/")
        if branch in ("HEAD", "@"):
            branch = branches_of(run)[-1]
        how = "force" if refspec.startswith("+") else force
        if refspec.startswith(":") or options.has("-d --delete --prune"):
            how = "delete"
        run.walker.findings.add("push", run.source, how=how, branch=shown(branch))


def gh(run: Run) -> None:
    """GitHub's API can delete a branch or force it to another commit, as a push does."""
    if name := meaning(run.args, {"discard-history": "repo sync --force"}):
        run.operation(name, run.args)
    if how := meaning(run.args, API_PUSHES):
        path = next((word for word in run.args if API_BRANCHES in word), "")
        branch = shown(path.partition(API_BRANCHES)[2])
        run.walker.findings.add("push", run.source, how=how, branch=branch)


PROGRAMS: Table = {
    "git": git,
    "gh": gh,
    **operations(
        {
            "hg": {"discard-work": "purge, revert --no-backup|-c, update|up --clean|-c"},
            "svn": {"discard-work": "revert -r|--recursive"},
        }
    ),
}
