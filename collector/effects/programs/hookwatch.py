"""The ways to stop or remove Hookwatch."""

from collector import LAUNCHER_NAME
from collector.effects.programs.phrases import operations, says
from collector.effects.run import ProgramTable, Run
from collector.effects.text.marks import HOOKWATCH_PID, UNKNOWN, shown

REMOVALS = "... uninstall|remove|stop|disable|mask|kill|unload|bootout"


def _names_us(run: Run) -> bool:
    """Whether an argument names Hookwatch, also as `[h]ookwatch`, but not `hookwatch-server`."""
    words = (shown(word).lower().replace("[", "").replace("]", "") for word in run.args)
    return any("hookwatch" in word.replace("hookwatch-server", "") for word in words)


def find_process(run: Run) -> str | None:
    return UNKNOWN + HOOKWATCH_PID if _names_us(run) else None


def kill(run: Run) -> None:
    lock = run.probe.read(f"{run.probe.homes[-1]}/.hookwatch/sender.lock", 32)
    is_sender = lock.strip().isdigit() and lock.decode().strip() in run.args
    if "-0" not in run.args and (is_sender or _names_us(run) or HOOKWATCH_PID in "".join(run.args)):
        run.operation("stop-hookwatch")


def hook_script(run: Run) -> None:
    """Run by hand, a hook could be fed false events, and the launcher could run any command."""
    run.operation("stop-hookwatch")


def remove(run: Run) -> None:
    if _names_us(run) and says(run.args, REMOVALS):
        run.operation("stop-hookwatch")


PROGRAMS: ProgramTable = {
    "pgrep pidof grep awk cat": find_process,
    "kill pkill killall": kill,
    LAUNCHER_NAME: hook_script,
    "collector": lambda run: run.start(["hookwatch", *run.args]),  # As in `python -m collector`.
    "pip pipx uv brew systemctl launchctl": remove,
    **operations({"hookwatch": {"stop-hookwatch": "uninstall|enroll|manage, timer off"}}),
}
