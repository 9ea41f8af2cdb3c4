"""Programs that run another program, or a script."""

from __future__ import annotations

from collector.effects.marks import SOME, UNKNOWN
from collector.effects.options import Options
from collector.effects.scope import Scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Run, Table

# The options that take a value, and how many operands come before the command.
PREFIXES = {
    **dict.fromkeys(("nohup", "setsid", "builtin", "busybox", "unbuffer", "chronic"), ("", 0)),
    "shx": ("", 0),
    **dict.fromkeys(("timeout", "gtimeout"), ("-s --signal -k --kill-after", 1)),
    **dict.fromkeys(("npx", "bunx", "pnpx", "uvx"), ("-p --package --from --with", 0)),
    "dotenv": ("-e -v -f", 0),
    "caffeinate": ("-t -w", 0),
    "exec": ("-a", 0),
    "flock": ("-w --timeout -E", 1),
    "ionice": ("-c --class -n --classdata", 0),
    "nice": ("-n --adjustment", 0),
    "stdbuf": ("-i -o -e", 0),
    "strace": ("-e -o -p -s", 0),
    "taskset": ("", 1),
    "time": ("-f --format -o --output", 0),
}
# The subcommands with which a package manager runs a program.
RUNNERS = {
    **dict.fromkeys(("uv", "poetry", "pipenv", "pdm", "hatch", "pixi", "conda"), ("run",)),
    **dict.fromkeys(("bundle", "npm", "pnpm", "yarn", "mise"), ("exec", "dlx")),
}
RUNNER_VALUES = """--with --python -p --package --project --extra --group --env-file -n --name
    -w --workspace -F --filter -C --dir --directory --cwd"""
SUDO_VALUES = "-u --user -g --group -h --host -p --prompt -C -D --chdir -R -T -U"
XARGS_VALUES = "-I -J -n --max-args -L -P --max-procs -d --delimiter -a --arg-file -E -s"


def prefix(run: Run) -> str:
    valued, skipped = PREFIXES[run.program]
    return _start_package(run, Options(run.args, valued, in_order=True).operands[skipped:])


def runner(run: Run) -> str | None:
    before = Options(run.args, RUNNER_VALUES, in_order=True)
    subcommand, *args = before.operands or [""]
    if subcommand == "rimraf":  # Yarn and pnpm run an installed program by its name alone.
        return run.start(before.operands)
    if subcommand not in RUNNERS[run.program]:
        return None
    after = Options(args, RUNNER_VALUES, in_order=True)
    for options in (before, after):
        for folder in options.values("-C --dir --directory --cwd"):
            run.move_to(folder)
    if before.has("-r --recursive -F --filter") or after.has("--workspace --workspaces"):
        run.move_to(f"{SOME}/{SOME}")  # One of the packages, as in `packages/web`.
    return _start_package(run, after.operands)


def _start_package(run: Run, words: list[str]) -> str:
    """Start a program that may be named with its version, as in `rimraf@5`."""
    if words and "/" not in words[0]:
        words = [words[0].partition("@")[0], *words[1:]]
    return run.start(words)


def command(run: Run) -> str:
    options = Options(run.args, in_order=True)
    return "\n".join(options.operands) if options.has("-v -V") else run.start(options.operands)


def env(run: Run) -> str:
    """Also `sudo` and `doas`, which take settings before the command in the same way."""
    is_env = run.program.endswith("env")
    valued = "-u --unset -C --chdir -S --split-string" if is_env else SUDO_VALUES
    options = Options(run.args, valued, in_order=True)
    run.scope = Scope(run.scope)
    for folder in options.values("-C --chdir" if is_env else "-D --chdir"):
        run.move_to(folder)
    if is_env and (lines := options.values("-S --split-string")):
        return run.start_shell(lines[0] + ' "$@"', options.operands)
    for at, word in enumerate(options.operands):
        name, equals, value = word.partition("=")
        if equals:
            run.scope.export(name, value)
        elif word != "-":
            return run.start(options.operands[at:])
    return UNKNOWN


def xargs(run: Run) -> None:
    options = Options(run.args, XARGS_VALUES, in_order=True)
    words = options.operands or ["echo"]
    run.files("read", lists := options.values("-a --arg-file"))
    text = UNKNOWN if lists else run.stdin.rest().replace("\0", "\n")
    lines = [line for line in text.splitlines() if line] or [UNKNOWN]
    if placeholders := options.values("-I -J -i --replace"):
        for line in lines:
            run.start_filled(words, placeholders[0] or "{}", line)
    elif options.has("-0 --null -d --delimiter"):
        run.start(words + lines)
    else:
        run.start(words + " ".join(lines).split())


def shell(run: Run) -> str | None:
    args = ["-o" if word == "+o" else word for word in run.args]
    options = Options(args, "-o -O --rcfile --init-file", in_order=True)
    if options.has("-n"):  # It only checks the syntax.
        return None
    if options.has("-c"):
        return run.start_shell("".join(options.operands[:1]), options.operands[2:])
    if options.has("-s") or options.operands[:1] in ([], ["-"], ["/dev/stdin"]):
        return run.start_shell(run.stdin.rest(), options.operands)
    run.files("read", options.operands[:1])
    return None


def su(run: Run) -> None:
    for script in Options(run.args, "-c --command -s --shell").values("-c --command"):
        run.start_shell(script)


def watch(run: Run) -> None:
    run.start_shell(" ".join(Options(run.args, "-n --interval", in_order=True).operands))


PROGRAMS: Table = {
    **dict.fromkeys(PREFIXES, prefix),
    **dict.fromkeys(RUNNERS, runner),
    **dict.fromkeys(("env", "cross-env", "sudo", "doas"), env),
    **dict.fromkeys(("sh", "bash", "dash", "zsh", "ksh", "ash"), shell),
    "command": command,
    "xargs": xargs,
    "su": su,
    "watch": watch,
}
