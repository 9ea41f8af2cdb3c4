import fcntl
import os
import signal
import subprocess
import sys
import zipfile

from playwright.sync_api import expect

from tests.support.browser import row, violations
from tests.support.fleet import call
from tests.support.server import is_alive
from tests.support.waiting import until


def test_an_auditor_with_no_server_verifies_a_quarter_as_its_report_says(
    browser, server, device, tmp_path
):
    device.bash("cat .env")
    device.run("sync")
    page = browser.sign_in(server, "auditor", timezone_id="Asia/Tokyo")
    page.get_by_role("link", name="Compliance").click()
    page.get_by_role("link", name="New export").click()
    page.locator("main button", has_text="Q").last.click()
    page.get_by_role("button", name="Start the export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    download.value.save_as(pack := tmp_path / download.value.suggested_filename)
    with page.expect_download() as download:
        page.get_by_role("link", name="Get the verifier").click()
    download.value.save_as(tmp_path / download.value.suggested_filename)
    page.get_by_role("link", name="Integrity").click()
    key = page.locator("#key").inner_text()

    server.stop()
    with zipfile.ZipFile(pack) as archive:
        assert b"cat .env" in archive.read("entries.jsonl")
        assert archive.read("entries.jsonl").count(b'"kind":"server.started"') == 2
        page.goto(f"file://{archive.extract('report.html', tmp_path)}")
    steps = page.locator("#verify").inner_text().replace("python3", sys.executable)
    steps = steps.replace("PACK.zip", pack.name).replace("KEY", key)
    done = subprocess.run(["sh", "-ec", steps], cwd=tmp_path, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    assert not list(tmp_path.glob("verifier/lib/*/site-packages/django"))
    assert "Complete: it has every entry logged from" in done.stdout
    assert " 15:00:00 UTC up to the checkpoint" in done.stdout
    expect(page.get_by_role("img", name="Blocked, asked and flagged")).to_be_visible()
    assert violations(page) == []


def test_an_export_survives_a_restart(browser, server):
    page = browser.sign_in(server)
    with (server.data / "trail.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # As an erasure would, which keeps the export waiting.
        page.get_by_role("button", name="Export CSV").click()
        expect(page.get_by_role("progressbar")).to_be_visible()
        [writer] = server.pids("exports")
        os.kill(server.pids("the worker")[0], signal.SIGKILL)
        until(lambda: not is_alive(writer))
        server.stop()
    server.start()
    expect(page.get_by_role("link", name="Download")).to_be_visible()


def test_an_admin_erases_a_secret_while_a_feed_is_open(browser, server):
    server.store(call("unlock swordfish-42 now"))
    feed, admin = browser.sign_in(server, "analyst"), browser.sign_in(server)
    admin.on("dialog", lambda dialog: dialog.accept())
    admin.goto(f"{server.url}/erasures/")
    admin.get_by_label("A leaked secret").fill("swordfish-42")
    admin.get_by_label("Reason").fill("It was typed in a command")
    admin.get_by_role("button", name="Preview").click()
    admin.get_by_role("button", name="Erase").click()
    expect(admin.get_by_role("status")).to_contain_text("It is erased, from 1 entry")
    expect(row(feed, "[erased]")).to_be_visible()

    admin.get_by_role("link", name="Integrity").click()
    admin.get_by_role("button", name="Check now").click()
    expect(admin.get_by_role("status")).to_contain_text("are intact")
    assert not any(
        b"swordfish-42" in file.read_bytes() for file in server.data.glob("hookwatch.sqlite3*")
    )
