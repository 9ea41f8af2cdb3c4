"""People and invitations, from Chromium to the developer's shell."""

import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from collector import __version__
from tests.support.browser import violations


@pytest.fixture(scope="module")
def admin(module_server, module_browser):
    return module_browser.sign_in(module_server)


def paste(commands, machine, typed=""):
    """Run the page's commands, but take the wheel's dependencies from the tests' environment."""
    [url] = re.findall(r"http\S+\.whl", commands)
    site, program = machine.home / "site", machine.home / ".hookwatch/venv/bin/hookwatch"
    if not site.exists():
        pip = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-deps"]
        subprocess.run([*pip, "--no-compile", "--target", site, url], env=machine.env, check=True)
        program.parent.mkdir(parents=True)
        program.symlink_to(site / "bin/hookwatch")
    return subprocess.run(
        ["/bin/sh", "-c", commands.partition(".whl &&\n")[2] + " --no-timer"],
        env=machine.env | {"PYTHONPATH": str(site)},
        cwd=machine.home,
        input=typed,
        capture_output=True,
        text=True,
    )


def test_a_person_is_imported_found_invited_and_removed(admin, module_server):
    admin.goto(f"{module_server.url}/devices/people/import/")
    data = "Name,Company email,Team\nIra,ira@import.example,Разработка\n".encode("cp1251")
    file = {"name": "staff.csv", "mimeType": "text/csv", "buffer": data}
    admin.get_by_label("CSV file").set_input_files(file)
    admin.get_by_role("button", name="Preview").click()
    expect(admin.get_by_text("The file is not UTF-8 text.")).to_be_visible()
    admin.get_by_label("Encoding").select_option(label="Cyrillic (Windows-1251)")
    admin.get_by_role("button", name="Preview").click()
    admin.get_by_role("button", name="Import 1 person").dblclick()
    expect(admin.get_by_text("Imported 1 person.")).to_be_visible()

    admin.get_by_label("Search people").fill("разработка")
    admin.keyboard.press("Enter")
    admin.wait_for_url("**/?q=*")
    admin.get_by_role("link", name="with no active device").click()
    admin.wait_for_url("**/?q=*state=no-device")
    expect(admin.locator("tbody tr")).to_contain_text(["Not invited"])
    admin.get_by_role("button", name="Invite ira@import.example").dblclick()
    expect(admin.locator("#commands")).to_contain_text("hookwatch enroll")
    admin.wait_for_url(lambda url: "invite" not in url)
    admin.reload()
    expect(admin.locator("#status")).to_have_text("Invited")

    admin.get_by_role("link", name="Remove").click()
    expect(admin.locator("#changes")).to_contain_text("1 invitation is revoked")
    assert violations(admin) == []
    admin.get_by_role("button", name="Remove person").dblclick()
    expect(admin.locator("#status")).to_contain_text("Removed")


def test_an_expired_invitation_from_before_an_upgrade_says_why_and_what_to_do(
    admin, module_server, machine
):
    admin.goto(f"{module_server.url}/devices/")
    admin.get_by_label("email address").fill("late@test.example")
    admin.get_by_role("button", name="Show the commands").click()
    commands = admin.locator("#commands").inner_text().replace(f"-{__version__}-", "-0.1.0-")
    module_server.shell(
        "from dashboard.devices.models import Invitation\n"
        "late = Invitation.objects.filter(person__email='late@test.example')\n"
        "late.update(expires_at='2020-02-03T04:05Z')"
    )

    said = paste(commands, machine).stderr

    assert "That invitation expired on 2020-02-03 at 04:05 UTC. Ask an admin for a new one." in said
    expect(admin.get_by_text("This invitation is expired.")).to_be_visible()


def test_a_domains_command_asks_for_the_address_and_never_makes_one_up(
    admin, module_server, machine
):
    admin.goto(f"{module_server.url}/devices/invitations/")
    admin.get_by_label("Purpose").fill("Laptops")
    admin.get_by_label("email domain").fill("test.example")
    admin.get_by_role("button", name="Create invitation").click()
    commands = admin.locator("#commands").inner_text()

    unanswered = paste(commands, machine)
    assert unanswered.stdout.startswith("Your email address at test.example: ")
    assert (unanswered.returncode, "names no person" in unanswered.stderr) == (1, True)
    assert (
        "Enrolled as o'neil@test.example"
        in paste(commands, machine, "O'Neil@test.example\n").stdout
    )
