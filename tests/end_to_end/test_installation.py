"""Hookwatch outside the checkout. These tests fetch its dependencies from the package index."""

import os
import shutil
import subprocess
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from playwright.sync_api import expect

from collector import __version__
from tests.support.browser import row
from tests.support.device import Device, decision
from tests.support.installs import UV, build_wheel, pip_install, python_of, repository, uv_install
from tests.support.server import CHECKOUT, Server
from tests.support.waiting import until


@pytest.fixture(scope="module")
def installed(tmp_path_factory, wheel):
    return pip_install(tmp_path_factory.mktemp("installed") / "venv", f"{wheel}[server]")


@pytest.fixture
def server(installed, tmp_path):
    # With nothing on PATH, the queue is the binary that the server extra brings.
    program = [installed / "hookwatch-server"]
    with Server(
        tmp_path / "server", program=program, PATH="/nonexistent", DATABASE_URL=""
    ) as server:
        yield server.start()


def test_it_serves_its_own_templates_and_static_files(server):
    assert "<h1>Sign in</h1>" in server.get("/")
    assert server.get("/static/js/feed.js") == (CHECKOUT / "static/js/feed.js").read_text()
    assert "htmx" in server.get("/static/django_htmx/htmx-2.min.js")


@pytest.mark.parametrize(
    ("source", "install", "version"),
    [  # Each choice meets each other once.
        ("git", pip_install, "3.11"),
        ("wheel", pip_install, "3.13"),
        ("wheel", uv_install, "3.11"),
        ("git", uv_install, "3.13"),
    ],
)
def test_the_device_and_the_server_work_however_they_are_installed(
    source, install, version, wheel, tmp_path
):
    url = wheel.as_uri()
    if source == "git":  # The pip that comes with Python 3.11 wants a host in the URL.
        url = f"git+file://localhost{repository(tmp_path / 'git')}"
    bin = install(tmp_path / "installed", f"hookwatch[server] @ {url}", python_of(version))
    with (
        Server(tmp_path / "server", program=[bin / "hookwatch-server"], DATABASE_URL="") as server,
        Device(tmp_path / "home", program=[bin / "hookwatch"]) as device,
    ):
        device.enroll(server.start())
        assert decision(device.bash("cat .env")) == "deny"
        until(lambda: "cat .env" in server.get("/?verdict=blocked", server.cookie()))
        asked = [device.handler("PreToolUse")["command"], "--version"]
        assert subprocess.check_output(asked, text=True).startswith(f"Python {version}.")


def test_an_intel_mac_needs_to_build_nothing(tmp_path):
    """What an installer would choose there is what it would choose among wheels alone."""
    command = [UV, "pip", "compile", "-q", "--native-tls", "--no-header", "--no-annotate"]
    command += ["--cache-dir", tmp_path, "--python-platform", "x86_64-apple-darwin", "-"]
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    wanted = "\n".join([*project["dependencies"], (CHECKOUT / "requirements.txt").read_text()])

    chosen, among_wheels = (
        subprocess.check_output([*command, *more], input=wanted, text=True)
        for more in ([], ["--only-binary", ":all:"])
    )

    assert "cryptography==" in chosen
    assert chosen == among_wheels


def test_an_upgrade_in_place_never_blocks_or_unguards_a_call(server, wheel, tmp_path):
    marker = repository(tmp_path / "next") / "collector/__init__.py"
    marker.write_text(marker.read_text().replace(f'"{__version__}"', '"99.0.0"'))
    newer, bin = (
        build_wheel(tmp_path / "next", tmp_path / "dist"),
        pip_install(tmp_path / "venv", wheel),
    )
    with Device(tmp_path / "home", program=[bin / "hookwatch"]) as device:
        device.enroll(server)
        before = device.settings

        def upgrade():
            pip_install(bin.parent, newer)
            device.run("sync")

        answers = []
        with ThreadPoolExecutor(1) as pool:
            upgrading = pool.submit(upgrade)
            while not upgrading.done():
                answers.append([decision(device.bash(each)) for each in ("cat .env", "ls")])
            upgrading.result()
        answers.append([decision(device.bash(each)) for each in ("cat .env", "ls")])
        device.run("sync")

        assert answers == [["deny", None]] * len(answers)
        assert (device.state.root / "current").resolve().name.startswith("99.0.0")
        assert device.settings == before
        assert len(server.events()) == 2 * len(answers)


def test_the_guard_and_the_sender_outlive_their_virtual_environment(wheel, server, tmp_path):
    venv = pip_install(tmp_path / "venv", wheel).parent
    assert not list(venv.glob("lib/*/site-packages/django"))
    with Device(tmp_path / "home", program=[venv / "bin/hookwatch"]) as device:
        device.enroll(server)

        shutil.rmtree(venv)

        assert decision(device.bash("cat .env")) == "deny"
        assert decision(device.bash("git status && npm test")) is None
        until(lambda: len(server.events()) == 2)
        server.run("policy", "use", "lite")
        until(lambda: '"version": 2' in device.state.policy_file.read_text())


def test_the_devices_page_gives_commands_that_work(wheel, server, browser, machine):
    page = browser.sign_in(server)
    page.get_by_role("link", name="Enrol a device").click()
    page.get_by_label("email address").fill("New.Dev@test.example")
    page.get_by_role("button", name="Show the commands").click()
    commands = page.locator("#commands").inner_text()

    (machine.home / "bin").mkdir()
    (machine.home / "bin/python3").symlink_to(too_old := python_of("3.9"))
    subprocess.run([too_old, "-m", "venv", "--without-pip", machine.home / ".hookwatch/venv"])
    pip_settings = {name: value for name, value in os.environ.items() if name.startswith("PIP_")}
    env = {**pip_settings, "HOME": str(machine.home), "PATH": machine.env["PATH"]}
    paste = partial(subprocess.run, ["/bin/sh", "-c", commands], env=env, cwd=machine.home)
    assert b"needs Python 3.11 or later" in paste(capture_output=True).stderr

    (machine.home / "bin/python3.11").symlink_to(python_of("3.11"))
    paste(check=True)

    expect(page.get_by_text("has enrolled")).to_be_visible()
    expect(page.locator("#devices")).to_contain_text("new.dev@test.example")
    page.get_by_role("link", name="Feed").click()
    machine.bash("cat .env")
    expect(row(page, "cat .env")).to_contain_text("blocked")

    [site] = machine.home.glob(".hookwatch/venv/lib/*/site-packages")
    with zipfile.ZipFile(wheel) as built:
        code = [name for name in built.namelist() if ".dist-info/" not in name]
        assert {name: (site / name).read_bytes() for name in code} == {
            name: built.read(name) for name in code
        }
