"""`hookwatch upgrade`, with real installers. They fetch dependencies from the package index."""

import fcntl
import os
import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from collector import __version__, installer
from collector.device.sending import sender
from tests.support import release
from tests.support.device import Device, decision, shared_server
from tests.support.installs import UV, build_wheel, uv_install
from tests.support.waiting import until

OLDER = "0.1.9"
INDEX = {k: value for k, value in os.environ.items() if k.startswith(("PIP_", "UV_", "SSL_CERT_"))}


def altered(wheel, folder, version, **replaced):
    """The same wheel as another version, with other code in some of the device's modules."""
    path = folder / wheel.name.replace(__version__, version)
    files = {f"collector/{name}.py": code.encode() for name, code in replaced.items()}
    with zipfile.ZipFile(wheel) as source, zipfile.ZipFile(path, "w") as copy:
        for name in source.namelist():
            data = files.get(name, source.read(name))
            if name.endswith(("collector/__init__.py", "METADATA", "RECORD")):
                for spelling in ('"{}"', "Version: {}", "hookwatch-{}"):
                    old, new = (spelling.format(each).encode() for each in (__version__, version))
                    data = data.replace(old, new)
            copy.writestr(name.replace(__version__, version), data)
    return path


@pytest.fixture(scope="module")
def older(wheel, tmp_path_factory):
    return altered(wheel, tmp_path_factory.mktemp("older"), OLDER)


@pytest.fixture
def server(pytestconfig, tmp_path_factory):
    return shared_server(pytestconfig, tmp_path_factory)


def venv_with(wheel, folder):
    """uv makes it, because it is quick, but pip is left to upgrade it."""
    subprocess.run([UV, "venv", "-q", "--python", sys.executable, folder], check=True)
    install = [UV, "pip", "install", "-q", "--native-tls", "--python", folder, "pip", wheel]
    subprocess.run(install, check=True)
    return folder / "bin"


@contextmanager
def device_with(bin, home):
    with Device(home, program=[bin / "hookwatch"]) as device:
        device.env |= INDEX
        yield device


def versions(device, program=None):
    """Of the command, and of the hooks' copy."""
    hooks = ((program or device.state.root) / "current").resolve().name
    return device.run("--version").stdout.split()[1], hooks.partition("-")[0]


@pytest.mark.parametrize("tool", ["pip", "uv"])
def test_it_installs_the_servers_version_and_its_hook_code(server, older, tmp_path, tool):
    bin = venv_with(older, tmp_path / "a venv") if tool == "pip" else uv_install(tmp_path, older)
    with device_with(bin, tmp_path / "home") as device:
        device.enroll(server)
        if tool == "uv":
            assert "uv is not on PATH" in device.run("upgrade", check=False).stderr
            device.env["PATH"] += f":{Path(UV).parent}"
        for name in ("pip", "collector"):  # A project's own modules are never run in their place.
            (device.project / f"{name}.py").write_text("raise SystemExit('the project ran')")

        assert f"from Hookwatch {OLDER} to {__version__}" in device.run("upgrade").stdout

        assert versions(device) == (__version__, __version__)
        assert decision(device.bash("cat .env")) == "deny"
        assert "is the server's version" in device.run("upgrade").stdout
        with open(device.state.root / "upgrade.lock") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            assert "is running" in device.run("upgrade", check=False).stderr


def test_the_second_release_upgrades_itself_while_its_sender_runs(server, tmp_path):
    released = build_wheel(release.source(release.SECOND_RELEASE), tmp_path / "wheel")
    with device_with(venv_with(released, tmp_path / "venv"), tmp_path / "home") as device:
        person = device.enroll(server).state.enrolment().person
        device.bash("echo before")
        until(device.state.sender_lock.read_text)

        assert f"from Hookwatch 0.2.0 to {__version__}" in device.run("upgrade").stdout

        assert versions(device) == (__version__, __version__)
        assert not sender.is_running(device.state)
        answer = device.bash("cat .env")
        assert (decision(answer), b"systemMessage" in answer.stdout) == ("deny", False)
        until(lambda: len(server.events_of(person)) >= 2)
        commands = [event["tool_input"]["command"] for event in server.events_of(person)]
        assert commands == ["echo before", "cat .env"]
        assert "PROBLEM" not in device.run("status").stdout


def test_root_upgrades_a_managed_machine_even_if_the_package_has_gone(server, older, tmp_path):
    prefix = tmp_path / "root"
    token = server.run("invite", "--domain", "upgrade.example", "--limit", "5").stdout.strip()
    with device_with(venv_with(older, tmp_path / "venv"), tmp_path / "home") as root:
        root.run("manage", server.url, token, "--prefix", prefix)
        shutil.rmtree(tmp_path / "venv")
        root.program = [prefix / "usr/local/bin/hookwatch"]

        root.run("upgrade")

        assert versions(root, prefix / "opt/hookwatch-device") == (__version__, __version__)


def test_a_version_that_fails_leaves_the_package_as_it_was(wheel, older, tmp_path, monkeypatch):
    bin = venv_with(older, tmp_path / "venv")
    [site] = bin.parent.glob("lib/*/site-packages")
    environment = installer.Environment(str(bin / "python"), site)

    def install(wheel):
        with open(tmp_path / "lock", "w") as lock:
            installer.install(environment, wheel, (), "", lock.fileno())

    def files():
        paths = [
            *bin.glob("hookwatch*"),
            *site.glob("*ookwatch*/**/*"),
            *site.glob("?ollector/**/*.py"),
        ]
        return {path: path.read_bytes() for path in paths if path.is_file()}

    before = files()
    with pytest.raises(installer.NotInstalled, match=r"(?s)does not block.*a broken release"):
        install(altered(wheel, tmp_path, "9.0.0", protocol="raise ImportError('a broken release')"))
    assert files() == before

    # pip is killed once it has set the old version aside, and has begun to write the new one.
    (site / "sitecustomize.py").write_text(
        "import os, sys\n"
        "is_writing = lambda event, given: event == 'open' and given[1] == 'w' and str(given[0])"
        ".endswith('collector/protocol.py')\n"
        "sys.addaudithook(lambda *call: is_writing(*call) and os.kill(os.getpid(), 9))\n"
    )
    with pytest.raises(installer.NotInstalled, match="could not be installed"):
        install(wheel)
    assert files() == before
