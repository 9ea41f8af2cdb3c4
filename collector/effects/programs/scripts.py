"""Shells, and the other ways to run a script."""

from __future__ import annotations

from collector.effects.run import Input
from collector.effects.settings import starts_our_script
from collector.effects.text.marks import ENVIRONMENT, UNKNOWN, without_origins
from collector.effects.text.options import Options
from collector.effects.text.variables import is_environment_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Run, Table

UNREAD = "csh tcsh nu lua luajit rscript julia elixir groovy tclsh swift jshell"
SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "ash", "fish")


def shell(run: Run) -> str | None:
    args = ["-o" if word == "+o" else word for word in run.args]
    options = Options(args, "-o -O --rcfile --init-file --emulate", in_order=True)
    if options.has("-n --version"):  # The first only checks the syntax.
        return None
    if names := options.values("-o -O") + [name for name, _ in options.given if name[1] == "-"]:
        run.set_options(names)
    if options.has("-c"):
        return run.start_shell("".join(options.operands[:1]), options.operands[2:])
    if options.has("-s") or not options.operands:
        output = run.start_shell(run.stdin.rest(), options.operands)
        return output + ENVIRONMENT * options.has("-i")  # Whoever types can print anything.
    if starts_our_script(options.operands[0], run.scope):
        return run.start([run.path(options.operands[0]), *options.operands[1:]])
    run.files("read", options.operands[:1])
    path, *arguments = options.operands
    run.interpret(path, arguments)
    return run.start_shell(run.contents(path), arguments, path)


def unread_language(run: Run) -> None:
    """Of these interpreters' code, only where it came from is known."""
    options = Options(run.args, "-e", in_order=True)
    run.check_code("\n".join(options.values("-e")) or run.contents([*options.operands, "-"][0]))


def eval_(run: Run) -> str:
    run.check_code(script := " ".join(run.args))
    return run.walker.script(script, run.scope, run.stdin)


def source(run: Run) -> str | None:
    for path in run.args[:1]:
        run.files("read", [path], how="load")
        if starts_our_script(path, run.scope):
            return run.start([run.path(path), *run.args[1:]])
        if is_environment_file(path):
            run.walker.has_loaded_secrets = True
            run.scope.aim_at([path.rpartition("/")[2]])
        else:
            run.interpret(path, run.args[1:])
            run.check_code(script := run.contents(path))
            return run.walker.script(script, run.scope, Input(""))
    return None


def run_written_file(run: Run) -> str | None:
    """Start, by its path, a file that this very call has written or downloaded."""
    run.check_code(text := run.contents(run.program))
    if text.startswith("#!"):
        interpreter = text[2:].partition("\n")[0].split()
        return run.start([*interpreter, run.program, *run.args])
    if without_origins(text).startswith(UNKNOWN):
        return None
    return run.start_shell(text, run.args, run.program)


PROGRAMS: Table = {
    " ".join(SHELLS): shell,
    UNREAD: unread_language,
    "eval": eval_,
    "source .": source,
}
