"""Installs outside the checkout. Their dependencies come from the package index."""

import os
import shutil
import subprocess
import sys

import pytest
from uv import find_uv_bin

from tests.support.server import CHECKOUT

UV = find_uv_bin()


def pip_install(folder, requirement, python=sys.executable):
    """Gives the new virtual environment's bin folder."""
    if not folder.exists():
        subprocess.run([python, "-m", "venv", folder], check=True)
    command = [folder / "bin/pip", "install", "-q", "--no-compile", "--upgrade", requirement]
    subprocess.run(command, check=True)
    return folder / "bin"


def build_wheel(source, folder):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder],
        cwd=source,
        check=True,
    )
    [wheel] = folder.iterdir()
    return wheel


def python_of(version):
    """From PATH, or from where .ci/run puts it."""
    path = os.pathsep.join([os.environ["PATH"], str(CHECKOUT / f".tools/python{version}/bin")])
    command = [UV, "python", "find", "--system", "--no-project", version]
    found = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    return found.stdout.strip() or pytest.skip(f"needs Python {version}")


def uv_install(folder, requirement, python=sys.executable):
    """As `uv tool install` does, with nothing kept outside `folder`."""
    places = {
        f"UV_{name}_DIR": str(folder / name.lower()) for name in ("TOOL", "TOOL_BIN", "CACHE")
    }
    command = [UV, "tool", "install", "-q", "--native-tls", "--python", python, requirement]
    subprocess.run(command, env=os.environ | places, check=True)
    return folder / "tool_bin"


def repository(folder):
    """A git repository of the checkout's files as they are now."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=CHECKOUT, text=True).split("\0"):
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@test.example"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
        subprocess.run([*git, *step], cwd=folder, check=True)
    return folder
