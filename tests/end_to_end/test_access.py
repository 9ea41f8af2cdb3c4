import json

import pyotp
import pytest
from playwright.sync_api import expect

from tests.support.browser import violations
from tests.support.network import free_port, serving, system_program
from tests.support.server import CHECKOUT, PASSWORD, Server


@pytest.fixture
def sso_server(tmp_path):
    if not (CHECKOUT / ".tools/node_modules/oidc-provider").exists():
        pytest.skip("needs oidc-provider: see .ci/run")
    port = free_port()
    env = {
        "ISSUER": f"http://127.0.0.1:{port}/",
        "CLIENT_ID": "hookwatch",
        "CLIENT_SECRET": "a test's secret",
        "ADMIN_GROUPS": "security",
        "AUDITOR_GROUPS": "audit, legal",
    }
    server = Server(tmp_path / "server", **{f"HOOKWATCH_OIDC_{name}": env[name] for name in env})
    script, callback = (
        CHECKOUT / "tests/support/provider.mjs",
        f"{server.url}/sign-in/sso/callback/",
    )
    with (
        serving(
            port, system_program("node"), script, CHECKOUT / ".tools", port, callback
        ) as provider,
        server,
    ):
        server.provider = provider
        yield server.start()


def sign_on(browser, server, who, path="/"):
    page = browser.page()
    page.goto(server.url + path)
    page.get_by_role("link", name="Use single sign-on").click()
    page.get_by_label("Who").fill(who)
    page.keyboard.press("Enter")
    return page


def test_single_sign_on_maps_groups_to_roles_and_follows_their_changes(browser, sso_server):
    first = sign_on(browser, sso_server, "kim security,audit", "/?q=rm")
    expect(first.locator("#connection")).to_have_text("Live")
    expect(first.locator(".me")).to_contain_text("kim@test.example Admin")
    assert first.url.endswith("/?q=rm")

    expect(sign_on(browser, sso_server, "kim legal").locator(".me")).to_contain_text("Auditor")
    expect(first.get_by_role("heading", name="Sign in")).to_be_visible()

    stranger = sign_on(browser, sso_server, "lee sales")
    expect(stranger.get_by_role("alert")).to_contain_text("in no group")
    stranger.goto(f"{sso_server.url}/sign-in/sso/callback/?code=made-up&state=made-up")
    expect(stranger.get_by_role("alert")).to_contain_text("Single sign-on failed")
    kinds = [each["kind"] for each in sso_server.entries() if each["kind"].startswith("user.")]
    assert kinds == [
        "user.added",
        "user.signed_in",
        "user.changed",
        "user.signed_in",
        "user.sign_in_failed",
    ]


def test_passwords_still_work_while_the_provider_is_down(browser, sso_server):
    sso_server.provider.terminate()
    sso_server.provider.wait()
    page = browser.page()
    page.goto(f"{sso_server.url}/sign-in/sso/")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    browser.sign_in(sso_server)


def test_an_admin_removes_a_user_and_then_requires_codes(browser, server):
    analyst, admin = browser.sign_in(server, "analyst"), browser.sign_in(server)
    admin.on("dialog", lambda dialog: dialog.accept())
    admin.get_by_role("link", name="Users").click()
    admin.get_by_role("link", name="analyst").click()
    admin.get_by_role("button", name="Remove").click()
    expect(analyst.get_by_role("heading", name="Sign in")).to_be_visible()

    admin.get_by_role("button", name="Require it").click()
    admin.get_by_label("Username").fill("admin")
    admin.get_by_label("Password").fill(PASSWORD)
    admin.get_by_role("button", name="Sign in").click()
    code = pyotp.TOTP(admin.locator("#secret").inner_text()).now()
    assert violations(admin) == []
    admin.get_by_role("textbox", name="Code").fill(code)
    admin.keyboard.press("Enter")
    expect(admin.locator("#codes")).to_be_visible()
    assert violations(admin) == []
    admin.get_by_role("link", name="Continue").click()
    expect(admin.get_by_text("Password and authenticator app")).to_be_visible()


def test_djangos_checks_for_deployment_are_clean_and_its_other_commands_are_refused(tmp_path):
    server = Server(tmp_path, HOOKWATCH_URL="https://hookwatch.example")
    assert (
        "no issues (0 silenced)" in server.run("check", "--deploy", "--fail-level=WARNING").stdout
    )
    for command in ("flush", "createsuperuser", "runserver", "loaddata"):
        assert "not for this server" in server.run(command, check=False).stderr


def test_the_log_can_be_json(tmp_path):
    with Server(tmp_path, HOOKWATCH_LOG_FORMAT="JSON") as server:
        assert json.loads(server.start().output.splitlines()[0])["message"].startswith(
            "Started Redis"
        )
