"""Installs outside the checkout. Their dependencies come from the package index."""

import subprocess
import sys


def pip_install(folder, requirement, python=sys.executable):
    """Gives the new virtual environment's bin folder."""
    if not folder.exists():
        subprocess.run([python, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "-q", "--upgrade", requirement], check=True)
    return folder / "bin"


def build_wheel(source, folder):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder],
        cwd=source,
        check=True,
    )
    [wheel] = folder.iterdir()
    return wheel
