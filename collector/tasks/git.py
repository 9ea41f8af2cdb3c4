"""What the tasks ask git, which is never allowed to run a program for the repository.

An unpacked archive, or a bare repository inside a clone, brings its own git configuration.
"""

import hashlib
import os

from collector.effects.disk.probe import Probe
from collector.effects.disk.repository import top_of
from collector.tasks.job import Skipped
from collector.tasks.processes import Completed, Process, path_outside

SECONDS = 15  # Verdicts depend on git's answers, so this only ends a git that hangs.
# To look inside a submodule, git would run again there, with that one's filters.
NO_SUBMODULES = "--ignore-submodules=dirty"
STATUS = ("status", "--porcelain", "-z", "--no-renames", NO_SUBMODULES)
DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--submodule=short", NO_SUBMODULES)
SETTINGS = (
    "core.fsmonitor=",  # Before 2.35, git would take "false" for the name of a program.
    f"core.hooksPath={os.devnull}",
    "diff.autoRefreshIndex=false",  # That writes the index, which starts a hook.
    "core.quotePath=false",
)
# A partial clone fetches what it lacks, through whatever program its configuration names.
NO_FETCHING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


def top(probe: Probe, folder: str) -> str:
    if found := top_of(probe, folder):
        return found
    raise Skipped(f"{os.path.basename(folder)} is not a git repository")


def start(folder: str, *arguments: str) -> Process:
    reads_files = arguments[0] in ("status", "diff") and "--cached" not in arguments
    settings = (*SETTINGS, *(_without_filters(folder) if reads_files else ()))
    options = (word for setting in settings for word in ("-c", setting))
    variables = NO_FETCHING | {"PATH": path_outside(folder)}
    return Process(["git", *options, *arguments], folder, b"", **variables)


def run(folder: str, *arguments: str) -> Completed:
    return start(folder, *arguments).wait(SECONDS)


def listed(folder: str, *arguments: str) -> list[str]:
    return names(output_of(start(folder, *arguments)))


def _without_filters(folder: str) -> list[str]:
    """Git has no switch for all filters, so each is turned off by name."""
    listing = run(folder, "config", "-z", "--name-only", "--get-regexp", r"^filter\.")
    filters = {key.rpartition(".")[0] for key in names(listing.output)}
    if any("=" in name for name in filters):
        raise Skipped("git has a filter that cannot be turned off")
    return [f"{name}.{off}" for name in filters for off in ("clean=", "process=", "required=false")]


def output_of(process: Process, seconds: float = SECONDS) -> bytes:
    done = process.wait(seconds)
    if done.status:
        raise Skipped(f"git failed with status {done.status}")
    return done.output


def names(output: bytes) -> list[str]:
    return [os.fsdecode(name) for name in output.split(b"\0") if name]


def is_ignored(top: str, path: str) -> bool:
    """A file that is tracked is not ignored, whatever .gitignore says."""
    try:
        return run(top, "check-ignore", "--quiet", "--", path).status == 0
    except Skipped:
        return False


def is_encrypted(top: str, name: str) -> bool:
    """Whether a filter such as git-crypt's encrypts the file on its way into a commit."""
    attribute = listed(top, "check-attr", "-z", "filter", "--", name)[-1]
    if "crypt" not in attribute and "sops" not in attribute:
        return False
    return not run(top, "config", f"filter.{attribute}.clean").status


def fingerprint(top: str, seconds: float) -> str:
    """Changes whenever a commit is made, or a file that git does not ignore is changed."""
    head = start(top, "rev-parse", "--quiet", "--verify", "HEAD")
    status = output_of(start(top, *STATUS, "--untracked-files=all"), seconds)
    digest = hashlib.sha256(head.wait(seconds).output)
    for line in names(status):
        try:
            stat = os.lstat(f"{top}/{line[3:]}")
            digest.update(ascii((line[3:], stat.st_mtime_ns, stat.st_size)).encode())
        except OSError:
            digest.update(ascii(line[3:]).encode())
    return digest.hexdigest()
