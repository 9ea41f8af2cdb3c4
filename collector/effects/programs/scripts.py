"""Shells, and the other ways to run a script."""

from collector.effects.disk.paths import is_hookwatch_script
from collector.effects.run import Input, ProgramTable, Run
from collector.effects.text.marks import ENVIRONMENT, UNKNOWN, without_origins
from collector.effects.text.options import Options
from collector.effects.text.variables import is_environment_file

UNREAD = "csh tcsh nu lua luajit rscript julia elixir groovy tclsh swift jshell"
SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "ash", "fish")


def shell(run: Run) -> str | None:
    args = ["-o" if word == "+o" else word for word in run.args]
    options = Options(args, "-o -O --rcfile --init-file --emulate", in_order=True)
    if options.has("-n --version"):  # `-n` only checks the syntax.
        return None
    if names := options.values("-o -O") + [name for name, _ in options.given if name[1] == "-"]:
        run.disk.set_glob_options(names)
    if options.has("-c"):
        return run.start_shell("".join(options.operands[:1]), options.operands[2:])
    if options.has("-s") or not options.operands:
        output = run.start_shell(run.stdin.rest(), options.operands)
        # Whoever types into an interactive shell can have it print anything.
        return output + ENVIRONMENT if options.has("-i") else output
    if is_hookwatch_script(options.operands[0], run.scope.folder):
        return run.start([run.path(options.operands[0]), *options.operands[1:]])
    run.files("read", options.operands[:1])
    path, *arguments = options.operands
    run.report_script(path, arguments)
    return run.start_shell(run.contents(path), arguments, path)


def unread_language(run: Run) -> None:
    """We cannot read these languages, so we only check whether the code was downloaded."""
    options = Options(run.args, "-e", in_order=True)
    run.check_download("\n".join(options.values("-e")) or run.contents([*options.operands, "-"][0]))


def eval_(run: Run) -> str:
    run.check_download(script := " ".join(run.args))
    return run.shell.script(script, run.scope, run.stdin)


def source(run: Run) -> str | None:
    for path in run.args[:1]:
        run.files("read", [path], how="load")
        if is_hookwatch_script(path, run.scope.folder):
            return run.start([run.path(path), *run.args[1:]])
        if is_environment_file(path):
            run.shell.has_loaded_secrets = True
            run.scope.add_targets([path.rpartition("/")[2]])
        else:
            run.report_script(path, run.args[1:])
            run.check_download(script := run.contents(path))
            return run.shell.script(script, run.scope, Input(""))
    return None


def run_written_file(run: Run) -> str | None:
    """Start, by its path, a file that the same call has written or downloaded."""
    run.check_download(text := run.contents(run.program))
    if text.startswith("#!"):
        interpreter = text[2:].partition("\n")[0].split()
        return run.start([*interpreter, run.program, *run.args])
    if without_origins(text).startswith(UNKNOWN):
        return None
    return run.start_shell(text, run.args, run.program)


PROGRAMS: ProgramTable = {
    " ".join(SHELLS): shell,
    UNREAD: unread_language,
    "eval": eval_,
    "source .": source,
}
