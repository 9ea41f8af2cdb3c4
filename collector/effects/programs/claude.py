"""Claude Code itself, and the ways to stop Hookwatch."""

from __future__ import annotations

from collector import LAUNCHER_NAME
from collector.effects.programs.phrases import Arguments, meaning, operations
from collector.effects.settings import OFF_SWITCHES, says_hooks_off
from collector.effects.text.marks import OURS, UNKNOWN, shown
from collector.effects.text.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Run, Table

CLAUDE = {
    "harmless": "--version|-v, doctor, plugin validate",
    "hooks-off": "--bare|--safe-mode|--restricted, config set disableallhooks true, mcp serve",
    "change-claude": """config set|add|remove|rm,
        --dangerously-skip-permissions|--allow-dangerously-skip-permissions,
        --permission-mode=bypasspermissions""",
}
REMOVALS = "... uninstall|remove|stop|disable|mask|kill|unload|bootout"


def claude(run: Run) -> None:
    name = meaning(run.args, CLAUDE)
    arguments = Arguments(run.args)
    if not (arguments.is_rehearsal or arguments.say(CLAUDE["harmless"])) and _loses_hooks(run):
        name = "hooks-off"
    if name:
        run.operation(name)


def _loses_hooks(run: Run) -> bool:
    options, scope = Options(run.args, "--settings --setting-sources"), run.scope
    given = [value for name, value in options.given if name == "--settings"]
    sources = [value for name, value in options.given if name == "--setting-sources"]
    folder = scope.get("CLAUDE_CONFIG_DIR") if scope.holder("CLAUDE_CONFIG_DIR") else ""
    return (
        any(says_hooks_off(value + run.contents(value)) for value in given)
        or any("user" not in value for value in sources)
        or any(scope.holder(name) and scope.get(name) not in ("", "0") for name in OFF_SWITCHES)
        or (bool(folder) and run.path(folder).rstrip("/") != run.probe.config)
        or scope.get("HOME") != run.probe.home
    )


def _names_us(run: Run) -> bool:
    """`hookwatch-server` is another program. `[h]ookwatch` keeps a search from finding itself."""
    words = (shown(word).lower().replace("[", "").replace("]", "") for word in run.args)
    return any("hookwatch" in word.replace("hookwatch-server", "") for word in words)


def find_process(run: Run) -> str | None:
    return UNKNOWN + OURS if _names_us(run) else None


def kill(run: Run) -> None:
    lock = run.probe.read(f"{run.probe.homes[-1]}/.hookwatch/sender.lock", 32)
    is_sender = lock.strip().isdigit() and lock.decode().strip() in run.args
    if "-0" not in run.args and (is_sender or _names_us(run) or OURS in "".join(run.args)):
        run.operation("stop-hookwatch")


def hook_script(run: Run) -> None:
    """By hand, the hooks could be fed events that never happened, and the launcher any command."""
    run.operation("stop-hookwatch")


def collector(run: Run) -> None:
    """`python -m collector` is the `hookwatch` command."""
    run.start(["hookwatch", *run.args])


def remove(run: Run) -> None:
    if _names_us(run) and meaning(run.args, {"removes": REMOVALS}):
        run.operation("stop-hookwatch")


PROGRAMS: Table = {
    "claude claude-code": claude,
    "pgrep pidof grep awk cat": find_process,
    "kill pkill killall": kill,
    LAUNCHER_NAME: hook_script,
    "collector": collector,
    "pip pipx uv brew systemctl launchctl": remove,
    **operations({"hookwatch": {"stop-hookwatch": "uninstall|enroll|manage, timer off"}}),
}
