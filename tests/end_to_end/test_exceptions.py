"""Answering a request for an exception, by two people at once."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.support.browser import violations
from tests.support.fleet import refusal

ASK = """
from dashboard.devices.models import Device
from dashboard.policies.grants import requests
requests.ask(Device.objects.get(), "AB12", {!r})
"""


def test_a_corrected_request_is_granted_once_in_the_analysts_zone(module_server, module_browser):
    server, blocked = module_server, refusal("git push -f", "AB12")
    blocked["hookwatch"]["decision"]["matches"][0]["repositories"] = ["github.com/acme/shop"]
    server.store(blocked)
    server.shell(ASK.format("Typo"))
    analyst = module_browser.sign_in(server, "analyst", timezone_id="Asia/Kathmandu")
    admin = module_browser.sign_in(server, "admin", viewport={"width": 390, "height": 800})
    for page in (analyst, admin):
        page.get_by_role("link", name="Exceptions").click()
        expect(page.locator("tbody")).to_contain_text("dev@test.example", use_inner_text=True)
        page.get_by_role("link", name="Typo").click()
    day = datetime.now(UTC).date() + timedelta(days=3)
    analyst.get_by_label("for everyone in github.com/acme/shop").check()
    analyst.get_by_label("Or expires at").fill(f"{day}T12:00")
    analyst.get_by_label("Note").fill("Until the release")

    server.shell(ASK.format("A key has leaked"))
    expect(analyst.locator("#live")).to_contain_text("A key has leaked")
    assert violations(analyst) == []
    analyst.get_by_role("button", name="Grant").dblclick()

    expect(analyst.locator(".notice.success, .notice.error[role=status]")).to_have_text(
        "Exception granted."
    )
    expect(analyst.locator(f".facts time[datetime^='{day}T06:15']")).to_contain_text("12:00")
    expect(admin.locator(".status")).to_have_text("granted")
    expect(admin.locator("#live")).to_contain_text("Until the release")
    expect(admin.get_by_role("button", name="Decline")).to_be_hidden()
