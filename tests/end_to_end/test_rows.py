"""How a row of the feed, and an action's panel, look in Chromium."""

import time

import pytest
from playwright.sync_api import expect

from tests.support.browser import row, violations
from tests.support.fleet import call

DAY_MS = 86_400_000
TESTS = "docker compose -f deploy/compose.yml run --rm web python manage.py test billing --keepdb"
PUSH = "git push --force origin main && echo 'the hotfix for the billing service has been deployed'"
CHARACTERS_SHOWN = """cell => {
  const code = cell.querySelector("code");
  return cell.clientWidth / (code.getBoundingClientRect().width / code.textContent.length);
}"""
IS_WHOLE = "cell => cell.scrollWidth <= cell.clientWidth"


@pytest.fixture(scope="module")
def signed_in(module_server, module_browser):
    earlier = int(time.time() * 1000) - 2 * DAY_MS
    module_server.store(
        call(TESTS, time=earlier),
        call(TESTS, "PostToolUseFailure", time=earlier),
        call(PUSH, verdict="blocked", rule="force-push", time=earlier),
        call("make watch", time=earlier),
        *(call("make watch", "PostToolUse", time=earlier) for _ in range(24)),
        call("echo long ago", time=earlier - 320 * DAY_MS),
        person="ada.lovelace@test.example",
        name="adas-macbook-pro",
    )
    return module_browser.sign_in(module_server, "analyst", locale="en-US")


@pytest.fixture
def page(signed_in, module_server):
    signed_in.set_viewport_size({"width": 1280, "height": 900})
    signed_in.goto(module_server.url)
    expect(signed_in.locator("#connection")).to_have_text("Live")
    return signed_in


@pytest.mark.parametrize("has_panel", [False, True])
def test_the_command_has_room_and_no_width_hides_where_or_when(page, has_panel):
    if has_panel:
        row(page, TESTS).locator(".open").click()
        expect(page.locator("#panel .facts")).to_be_visible()

    for width in (390, 768, 1024, 1280, 1440, 1920):
        page.set_viewport_size({"width": width, "height": 900})
        for command in (TESTS, PUSH):
            shown = row(page, command).locator(".what").evaluate(CHARACTERS_SHOWN)
            assert shown >= (42 if width == 390 else 46), (width, command)
            for fact in (".person", ".device", ".project", ".tool", ".result"):
                assert row(page, command).locator(fact).bounding_box()["width"] > 25, (width, fact)
        assert row(page, PUSH).locator(".rule").evaluate(IS_WHOLE), width
        assert all(cell.evaluate(IS_WHOLE) for cell in page.locator("#rows .time").all()), width
        assert all(cell.evaluate(IS_WHOLE) for cell in page.locator(".actions th").all()), width
        assert page.locator(".actions").evaluate(IS_WHOLE), width


def test_a_failure_differs_from_a_success_by_more_than_its_colour(page):
    failed, ran = (row(page, command).locator(".outcome") for command in (TESTS, "make watch"))
    expect(failed.locator(".icon")).to_be_visible()
    expect(ran.locator(".icon")).to_have_count(0)
    colour = "outcome => getComputedStyle(outcome).color"
    assert failed.evaluate(colour) != ran.evaluate(colour)


def test_the_panel_pages_through_its_events_in_place(page):
    address = page.url
    row(page, "make watch").locator(".open").click()
    pager = page.get_by_role("navigation", name="Pages of events")

    pager.get_by_role("link", name="Next").click()
    expect(pager).to_contain_text("11 to 20 of 25 events")
    assert violations(page) == []
    pager.get_by_role("link", name="Last").click()

    expect(page.locator("#panel details")).to_have_count(5)
    assert page.url == address
