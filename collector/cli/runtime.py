"""A private copy of the hook code, so that no change to a virtual environment can break it.

An agent's settings name a script that finds Python, and a launcher that follows the `current`
link. The copy is pure Python, so that it runs on whichever version the script finds.
"""

import compileall
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path

import collector
from collector import LAUNCHER_NAME, agents
from collector.agents.installation import ROLES, shell_proof
from collector.device import DeviceError
from collector.device.state import State, write_atomically
from collector.hooks import scripts
from collector.protocol import is_older

PACKAGE = Path(collector.__file__).parent
LAUNCHER = PACKAGE / "hooks" / "launcher.py"
LIBRARIES = ("truststore",)  # The sender needs these. Each must be a package of pure Python.
# pyenv, uv, asdf and mise keep their Pythons side by side, in a folder with one of these names.
FOLDERS_OF_PYTHONS = ("versions", "python")


def base_python() -> str:
    """The Python behind any virtual environment. No public name gives this."""
    return str(sys._base_executable)  # type: ignore[attr-defined]


def hook_python(state: State) -> str:
    """The hooks' program: our script, or Python itself if the disk is mounted noexec."""
    script = state.root / "bin" / "python"
    return str(script) if os.access(script, os.X_OK) else base_python()


def is_current(state: State) -> bool:
    return _is_copied(state, LIBRARIES) and _has_scripts(state.root, str(state.root))


def _is_copied(state: State, libraries: Sequence[str]) -> bool:
    """Whether the copy is whole, and is this version's, compiled for this interpreter."""
    copy = state.root / "current" / PACKAGE.name
    pairs = [(source, copy / source.relative_to(PACKAGE)) for source in PACKAGE.rglob("*.py")]
    pairs.append((LAUNCHER, state.root / LAUNCHER_NAME))
    compiled = Path(importlib.util.cache_from_source(str(copy / "__init__.py")))
    needed = [compiled, *(copy.parent / name for name in libraries)]
    return all(path.exists() for path in needed) and all(
        twin.exists() and twin.read_bytes() == source.read_bytes() for source, twin in pairs
    )


def ensure(state: State, *, with_redis: bool = False, spools: Path | None = None) -> bool:
    """Bring the copy up to date, and return whether that changed any code.

    A managed installation gives `spools`, which has a state folder for each user.
    """
    states = f"{spools}/" if spools else str(state.root)
    libraries = (*LIBRARIES, "redis") if with_redis else LIBRARIES
    with state.locked("code"):
        refuse_downgrade(state)
        if lacks_scripts := not _has_scripts(state.root, states):
            _write_scripts(state.root, states)
        if not PACKAGE.is_relative_to(state.root / "versions"):  # Else this is the copy itself.
            _record_origin(state.root, None if spools else PACKAGE.parent)
        if lacks_copy := not _is_copied(state, libraries):
            _install(state, libraries)
    return lacks_scripts or lacks_copy


def refuse_downgrade(state: State) -> None:
    """An older package that was left on the machine must not undo an upgrade."""
    copy = (state.root / "current").resolve()
    installed = copy.name.partition("-")[0]
    if copy.is_dir() and is_older(collector.__version__, installed):
        command = shlex.quote(str(state.root / "bin" / "hookwatch"))
        raise DeviceError(
            f"The hooks run Hookwatch {installed}, which is newer than this one, "
            f"{collector.__version__}. Upgrade this one, or use {command} instead."
        )


def _install(state: State, libraries: Sequence[str]) -> None:
    # The launcher comes first. It can start older code, but an older launcher cannot start this.
    write_atomically(state.root / LAUNCHER_NAME, LAUNCHER.read_bytes(), 0o644)
    versions = state.root / "versions"
    versions.mkdir(exist_ok=True)
    version = Path(tempfile.mkdtemp(dir=versions, prefix=f"{collector.__version__}-"))
    try:
        _copy_into(version, libraries)
        version.chmod(0o755)  # The parent folder's mode controls access.
    except OSError:
        shutil.rmtree(version)
        raise
    current, link = state.root / "current", version / "current"
    previous = current.resolve().name
    link.symlink_to(version)
    os.replace(link, current)
    for old in versions.iterdir():
        if old.name not in (version.name, previous):  # A hook may still run from the previous.
            shutil.rmtree(old)


def _copy_into(version: Path, libraries: Sequence[str]) -> None:
    shutil.copytree(PACKAGE, version / PACKAGE.name, ignore=shutil.ignore_patterns("__pycache__"))
    # Compiling takes longer than the rest of enrolment, so start from what is already compiled.
    # The modes are not copied, since on a managed machine every user must read these files.
    for compiled in PACKAGE.rglob(f"*.{sys.implementation.cache_tag}.pyc"):
        twin = version / compiled.relative_to(PACKAGE.parent)
        twin.parent.mkdir(exist_ok=True)
        with suppress(FileNotFoundError, PermissionError):
            shutil.copyfile(compiled, twin)
    compileall.compile_dir(version, quiet=2)
    for spec in map(importlib.util.find_spec, libraries):
        if spec and spec.submodule_search_locations:
            shutil.copytree(spec.submodule_search_locations[0], version / spec.name)


def _scripts(program: Path, states: str) -> dict[Path, bytes]:
    # With -p, bash takes no functions, options or start-up file from a project's environment. A
    # shell that lacks the option, as BusyBox's does, takes none of those anyway.
    tried = subprocess.run(["/bin/sh", "-p", "-c", ":"], env={}, capture_output=True)
    shell = "/bin/sh" if tried.returncode else "/bin/sh -p"
    return {
        path: os.fsencode(scripts.script(role, str(program), states, shell, agent))
        for path, (role, agent) in _script_paths(program).items()
    }


def _script_paths(program: Path) -> dict[Path, tuple[str, str]]:
    """Each script's role and agent. Every agent has its own for each hook."""
    pairs = [*product(ROLES, agents.NAMES), *product(("python", "hookwatch"), [agents.DEFAULT])]
    return {program / "bin" / agents.qualified(*pair): pair for pair in pairs}


def _has_scripts(program: Path, states: str) -> bool:
    return os.path.isdir(shell_proof(f"{program}/bin")) and all(
        path.is_file() and path.stat().st_mode & 0o777 == 0o755 and path.read_bytes() == data
        for path, data in _scripts(program, states).items()
    )


def _write_scripts(program: Path, states: str) -> None:
    (program / "bin").mkdir(exist_ok=True)
    for path, data in _scripts(program, states).items():
        write_atomically(path, data, 0o755)
    if not (link := Path(shell_proof(f"{program}/bin"))).exists():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(program / "bin")


def _record_origin(program: Path, package: Path | None) -> None:
    """Record this Python, where to look for another if it goes, and where our package is."""
    above = Path(sys.base_prefix).parent
    files = {
        # Resolved, so that pointing `python3` elsewhere changes nothing while this one is there.
        program / "interpreter": f"{os.path.realpath(base_python())}\n",
        program / "bin" / "origin.sh": scripts.assignments(
            first_folder=os.path.dirname(base_python()),
            versions=str(above) if above.name in FOLDERS_OF_PYTHONS else "",
            package=str(package or ""),
            package_python=sys.executable if package else "",
        ),
    }
    for path, text in files.items():
        if not path.exists() or path.read_bytes() != os.fsencode(text):
            write_atomically(path, os.fsencode(text), 0o644)


def remove(state: State) -> None:
    # Emptied, not deleted: an agent that has not yet reloaded its settings still runs them.
    write_atomically(state.root / LAUNCHER_NAME, b"", 0o644)
    (state.root / "bin" / "hookwatch").unlink(missing_ok=True)
    for script in _script_paths(state.root):
        if script.exists():
            write_atomically(script, b"#!/bin/sh\n", 0o755)
    (state.root / "current").unlink(missing_ok=True)
    shutil.rmtree(state.root / "versions", ignore_errors=True)
