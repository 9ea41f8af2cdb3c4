"""What a real shell, and what the guard, take `show` to be given by a script that only prints."""

import shutil
import subprocess

import pytest


def shown_by(name, workspace, script):
    if not (shell := shutil.which(name)):
        pytest.skip(f"needs {name}")
    printed = subprocess.check_output(
        [shell, "-c", "show() { printf '%s|' \"$@\"; echo; }\n" + script],
        cwd=workspace.project,
        env={"HOME": str(workspace.home), "PATH": "/usr/bin:/bin"},
        text=True,
    )
    return [line.split("|")[:-1] for line in printed.splitlines()]


def shown_to_the_guard(workspace, script):
    return [args for program, *args in workspace.runs(script) if program == "show"]
