"""A private copy of the hook code, so that no change to a virtual environment can break it.

A missing hook script blocks every call and a missing interpreter lets every call run. So
settings.json names the base interpreter and a launcher that follows the `current` link.
"""

import compileall
import importlib.util
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import collector
from collector import LAUNCHER_NAME
from collector.delivery.state import State, write_atomically

PACKAGE = Path(collector.__file__).parent
LAUNCHER = PACKAGE / "hooks" / "launcher.py"
LIBRARIES = ("cryptography", "_cffi_backend")  # The sender checks signatures with these.


def base_python() -> str:
    # Not resolved: a package manager's link outlives the versioned folder that it points to.
    return str(sys._base_executable)  # type: ignore[attr-defined]


def is_current(state: State, also: Sequence[str] = ()) -> bool:
    """Whether the copy is whole, and is this version's, compiled for this interpreter."""
    copy = state.root / "current" / PACKAGE.name
    pairs = [(source, copy / source.relative_to(PACKAGE)) for source in PACKAGE.rglob("*.py")]
    pairs.append((LAUNCHER, state.root / LAUNCHER_NAME))
    compiled = Path(importlib.util.cache_from_source(str(copy / "__init__.py")))
    needed = [compiled, *(copy.parent / name for name in (LIBRARIES[0], *also))]
    return all(path.exists() for path in needed) and all(
        twin.exists() and twin.read_bytes() == source.read_bytes() for source, twin in pairs
    )


def ensure(state: State, also: Sequence[str] = ()) -> bool:
    """Make the copy current, and with `also` libraries, and say whether that took a new one."""
    with state.locked("code"):
        if is_current(state, also):
            return False
        _install(state, also)
    return True


def _install(state: State, also: Sequence[str]) -> None:
    versions = state.root / "versions"
    versions.mkdir(exist_ok=True)
    version = Path(tempfile.mkdtemp(dir=versions, prefix=f"{collector.__version__}-"))
    try:
        _copy_into(version, also)
        version.chmod(0o755)  # The folder above says who may come in.
    except OSError:
        shutil.rmtree(version)
        raise
    current, link = state.root / "current", version / "current"
    previous = current.resolve().name
    link.symlink_to(version)
    os.replace(link, current)
    write_atomically(state.root / LAUNCHER_NAME, LAUNCHER.read_bytes(), 0o644)
    for old in versions.iterdir():
        if old.name not in (version.name, previous):  # A hook may still run from the previous.
            shutil.rmtree(old)


def _copy_into(version: Path, also: Sequence[str]) -> None:
    shutil.copytree(PACKAGE, version / PACKAGE.name, ignore=shutil.ignore_patterns("__pycache__"))
    compileall.compile_dir(version, quiet=2)
    for spec in map(importlib.util.find_spec, (*LIBRARIES, *also)):
        if spec and spec.submodule_search_locations:
            shutil.copytree(spec.submodule_search_locations[0], version / spec.name)
        elif spec and spec.origin:
            shutil.copy2(spec.origin, version)


def remove(state: State) -> None:
    # Emptied, not deleted: a client that has not yet reloaded its settings still runs it.
    write_atomically(state.root / LAUNCHER_NAME, b"", 0o644)
    (state.root / "current").unlink(missing_ok=True)
    shutil.rmtree(state.root / "versions", ignore_errors=True)
