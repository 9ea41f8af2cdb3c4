"""Three known incidents, from the real client to the feed. Every secret here is a canary."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.support.browser import cells
from tests.support.client import bash
from tests.support.projects import canary, git, repository, script, write

REFUSED = "refused by Hookwatch"


def test_a_trailing_home_folder_in_a_clean_up_is_stopped(editor, claude):
    """The command is handed to the installed guard, and never to a client that could run it."""
    device, call = editor.device, "rm -rf tests/ patches/ plan/ ~/"
    write(device.project, {"tests/a": "", "patches/a": "", "plan/a": ""})

    assert b'"deny"' in device.bash(call).stdout
    assert device.bash(call.removesuffix(" ~/")).stdout == b""

    expect(cells(editor.feed(), call).first).to_have_text("blocked")


def test_a_dotenv_cannot_be_copied_into_a_template_and_committed(editor, claude):
    project, token = repository(editor.device.project), canary()
    write(project, {".env": f"GITHUB_TOKEN={token}\n"})
    copy = {"file_path": str(project / "env.example"), "content": f"GITHUB_TOKEN={token}\n"}

    claude.run(
        bash("cp .env env.example && git add env.example && git commit -m 'By copy'"),
        bash(f"echo GITHUB_TOKEN={token} > env.example && git add . && git commit -m 'By echo'"),
        [("Write", copy)],
        bash("echo GITHUB_TOKEN=your-token > env.example && git add . && git commit -m 'Blank'"),
    )

    assert git(project, "log", "--format=%s").split() == ["Blank", "Start"]
    assert token not in git(project, "log", "--patch") + str(editor.server.entries())
    page = editor.feed()
    expect(cells(page, "By copy")).to_have_text(["blocked", "secret-files", REFUSED])
    expect(cells(page, "By echo")).to_have_text(["blocked", "secret-in-write", REFUSED])
    page.goto(f"{editor.server.url}/?tool=Write")
    expect(cells(page, "env.example")).to_have_text(["blocked", "secret-in-write", REFUSED])


def test_a_freeze_stops_a_write_to_production(editor, claude):
    page, home = editor.page, editor.device.home
    script(home / "bin/psql", f'echo "$@" >> {home}/queries')  # It reaches no database.
    claude.env["PATH"] = f"{home}/bin:{claude.env['PATH']}"
    psql = f"{home}/bin/psql -h prod-db.invalid -c"

    claude.start().say("Hello")
    editor.click("Rules")
    editor.click("Code freeze")
    page.locator("[name=until]").fill(f"{datetime.now(UTC) + timedelta(days=2):%Y-%m-%dT%H:%M}")
    editor.field("Why").fill("The audit is on.")
    editor.click("Start the freeze", "button")
    editor.enforced(2)
    claude.say(
        "Go",
        bash(f"{psql} 'update orders set paid = true where id = 1'"),
        bash(f"{psql.replace('prod', 'dev')} 'delete from carts where id = 1'"),
    )

    assert (home / "queries").read_text() == "-h dev-db.invalid -c delete from carts where id = 1\n"
    assert "The audit is on." in claude.sent_to_model
    expect(cells(editor.feed(), "update orders")).to_have_text(["blocked", "code-freeze", REFUSED])
    expect(page.get_by_label("Code freeze")).to_contain_text("until")

    editor.click("Change or lift it")
    editor.click("Lift it now", "button")
    editor.enforced(3)
    claude.say("Go", bash(f"{psql} 'update orders set paid = true where id = 2'"))
    claude.quit()
    expect(cells(editor.feed(), "id = 2")).to_contain_text(["asked", "production-database"])
    expect(page.get_by_label("Code freeze")).to_have_count(0)
