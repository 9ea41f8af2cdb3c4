"""Install a wheel over the package in a Python environment, or leave the package as it was."""

import os
import re
import shutil
import site
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

# Neither the working folder nor PYTHONPATH may supply `pip` or `collector`. -I would also hide a
# package that was installed with --user.
PYTHON_OPTIONS = ("-E", "-P")
LINES_SHOWN = 8


class NotInstalled(Exception):
    """The environment is as it was. The message says why, and what to do."""


class Environment(NamedTuple):
    python: str
    site: Path  # The folder that holds the package.

    def distribution(self, name: str = "hookwatch") -> metadata.Distribution | None:
        return next(iter(metadata.distributions(name=name, path=[str(self.site)])), None)

    def hookwatch(self, *arguments: str) -> list[str]:
        return [self.python, *PYTHON_OPTIONS, "-m", "collector", *arguments]


def running_environment(folder: Path) -> Environment:
    """The environment that has this package in `folder`, if pip, pipx or uv installed it there."""
    environment = Environment(sys.executable, folder)
    if not environment.distribution():
        raise NotInstalled(
            f"This Hookwatch runs from the source in {environment.site}. Update that, install it "
            "again, and run `hookwatch sync`."
        )
    if not os.access(environment.site, os.W_OK):
        raise NotInstalled(f"You cannot write to {environment.site}. Ask its owner to upgrade it.")
    return environment


def virtual_environment(folder: Path, proxy: str) -> Environment:
    """The virtual environment in `folder`. It is made again unless its pip and Hookwatch work."""
    python = str(folder / "bin" / "python")
    if not _can_import(python, "pip, collector.cli.upgrade"):
        # Only a recent pip uses the system's trust store.
        command = [sys.executable, "-I", "-m", "venv", "--clear", "--upgrade-deps", str(folder)]
        made = _run(command, variables=_variables_with(proxy))
        if made.returncode:
            raise NotInstalled(f"{folder} could not be made:\n{_tail(made.stdout)}")
    asked = _run([python, "-I", "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"])
    return Environment(python, Path(asked.stdout.removesuffix("\n")))


def install(
    environment: Environment, wheel: Path, extras: Sequence[str], proxy: str, lock: int
) -> None:
    """Install a wheel and test it. The installer inherits the descriptor `lock`."""
    wanted = ",".join(sorted({*extras, *_extras_in_use(environment)}))
    command = [*_installer(environment), f"{wheel}[{wanted}]" if wanted else str(wheel)]
    with _undone_on_failure(environment), tempfile.TemporaryFile("w+", errors="replace") as log:
        # In a session of its own, it is not stopped half-way when the terminal is closed.
        installer = subprocess.Popen(
            command,
            cwd="/",
            env=_variables_with(proxy),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[lock],
            start_new_session=True,
        )
        try:
            installer.wait()
        finally:  # After Ctrl-C, it must have ended before anything is put back.
            installer.terminate()
            installer.wait()
        if installer.returncode:
            log.seek(0)
            raise NotInstalled(f"The new version could not be installed:\n{_tail(log.read())}")
        installed = environment.distribution()
        if not installed or f"-{installed.version}-" not in wheel.name:
            raise NotInstalled(
                f"It was not put in {environment.site}. Check pip's or uv's settings."
            )
        _try_guard(environment)


def _variables_with(proxy: str) -> dict[str, str]:
    """Reach the package index through the server's proxy, unless this shell names its own."""
    is_needed = proxy and "https_proxy" not in map(str.lower, os.environ)
    return dict(os.environ) | ({"https_proxy": proxy} if is_needed else {})


def _installer(environment: Environment) -> list[str]:
    """The tool that installed the package, if it is at hand. pipx's environments have pip."""
    installed = environment.distribution()
    is_uvs = installed and (installed.read_text("INSTALLER") or "").strip() == "uv"
    uv, has_pip = shutil.which("uv"), _can_import(environment.python, "pip")
    if uv and (is_uvs or not has_pip):
        return [uv, "pip", "install", "--quiet", "--python", environment.python]
    if not has_pip:
        raise NotInstalled(f"{environment.python} has no pip, and uv is not on PATH. Add either.")
    options = ["--quiet", "--no-input", "--prefer-binary", "--disable-pip-version-check"]
    if environment.site == Path(site.getusersitepackages()):
        options.append("--user")
    return [environment.python, *PYTHON_OPTIONS, "-m", "pip", "install", *options]


def _can_import(python: str, modules: str) -> bool:
    command = [python, *PYTHON_OPTIONS, "-c", f"import {modules}"]
    return os.path.exists(python) and not _run(command).returncode


def _extras_in_use(environment: Environment) -> set[str]:
    """The extras whose packages are all installed. A server may share the environment."""
    installed = environment.distribution()
    offered, lacking = set(), set()
    for requirement in (installed and installed.requires) or ():
        if parts := re.fullmatch(r"([\w.-]+)[^;]*; *extra == ['\"](\w+)['\"]", requirement):
            offered.add(parts[2])
            if not environment.distribution(parts[1]):
                lacking.add(parts[2])
    return offered - lacking


def _try_guard(environment: Environment) -> None:
    """Test the guard in an empty home, so that it uses the built-in rules and changes nothing."""
    with tempfile.TemporaryDirectory() as home:
        variables = {"HOME": home, "PYTHONUSERBASE": site.getuserbase()}
        tried = _run(environment.hookwatch("check", "cat .env"), home, variables)
    if not re.search(r"^blocked\b.*^ +Rule:", tried.stdout, re.MULTILINE | re.DOTALL):
        raise NotInstalled(
            f"The new version does not block `cat .env` here:\n{_tail(tried.stdout)}"
        )


@contextmanager
def _undone_on_failure(environment: Environment) -> Iterator[None]:
    """Restore the package's files. pip does not when it is killed or installs broken code."""
    with tempfile.TemporaryDirectory() as folder:
        copies = {
            path: shutil.copy2(path, f"{folder}/{number}")
            for number, path in enumerate(_files(environment))
        }
        try:
            yield
        except BaseException:
            for path in _files(environment):
                path.unlink()
            # While it works, pip sets the old folders aside, with ~ for their first letter.
            for pattern in ("[h~]ookwatch-*.dist-info", "~ollector", "~ashboard"):
                for leftover in environment.site.glob(pattern):
                    shutil.rmtree(leftover)
            for path, copy in copies.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.unlink(missing_ok=True)  # uv links files to its cache, which must not change.
                shutil.copy2(copy, path)
            raise


def _files(environment: Environment) -> set[Path]:
    installed = environment.distribution()
    listed = (installed and installed.files) or ()
    return {path for name in listed if (path := environment.site / name).is_file()}


def _run(
    command: list[str], folder: str = "/", variables: dict[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=folder,
        env=variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="surrogateescape",
    )


def _tail(output: str) -> str:
    return "\n".join(f"  {line}" for line in output.strip().splitlines()[-LINES_SHOWN:])
