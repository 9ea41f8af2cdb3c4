"""The feed's order, counts and chart in Chromium. Each test has a person of its own."""

import re
import time
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_equals_a_fresh_load, choose
from tests.support.fleet import call

NOW, MINUTE, DAY = int(time.time()) * 1000, 60_000, 86_400_000


@pytest.fixture(scope="module")
def page(module_server, module_browser):
    return module_browser.sign_in(module_server, "analyst", timezone_id="Asia/Kathmandu")


def test_a_late_action_takes_its_place_by_time_and_a_late_block_is_noticed(page, module_server):
    person = "late@test.example"
    module_server.store(
        *(call(f"echo {n}", time=NOW - 2 * n * MINUTE) for n in range(60)), person=person
    )
    page.goto(f"{module_server.url}/?person={person}")
    expect(page.locator("#connection")).to_have_text("Live")
    page.mouse.move(0, 0)

    module_server.store(
        call("between", time=NOW - MINUTE),
        call("long ago", time=NOW - 3 * DAY),
        call("blocked long ago", verdict="blocked", time=NOW - 2 * DAY),
        person=person,
        name="offline",
    )

    expect(page.locator("#blocks .what")).to_have_text(["blocked long ago"])
    expect(page.locator("#kept")).to_contain_text("1 block arrived late")
    expect(page.locator("#skipped")).to_be_hidden()
    commands = page.locator("#rows .what")
    assert commands.all_inner_texts()[:3] == ["echo 0", "between", "echo 1"]
    expect(page.locator("#total")).to_have_text("63 actions")
    assert_equals_a_fresh_load(page)
    page.get_by_role("link", name="Older").click()
    expect(commands).to_have_text(
        [*(f"echo {n}" for n in range(49, 60)), "blocked long ago", "long ago"]
    )


def test_the_counts_the_menus_and_the_chart_follow_the_filters(page, module_server):
    person = "counted@test.example"
    module_server.store(
        call("git push", verdict="blocked", time=NOW - DAY // 2),
        call("git log", time=NOW - MINUTE),
        call("git old", time=NOW - 2 * DAY),
        call("ls", verdict="blocked", time=NOW - MINUTE),
        person=person,
    )
    page.goto(f"{module_server.url}/?person={person}&from=24h")
    expect(page.locator("#total")).to_have_text("3 actions")
    page.get_by_role("searchbox", name="Search").fill("git")
    commands = page.locator("#rows .what")
    expect(page.locator(".counts b")).to_have_text(["1", "0", "0", "1"])

    choose(page, "Tool", "Bash 2")
    page.wait_for_url("**tool=Bash*")
    expect(commands).to_have_text(["git log", "git push"])
    page.locator(".counts a", has_text="allowed").click()
    expect(commands).to_have_text(["git log"])
    expect(page.locator("#total")).to_have_text("1 action")

    page.goto(f"{module_server.url}/people/{person}/?from=24h")
    page.locator("#timeline").focus()
    for key in ("Home", "ArrowRight", "Shift+End", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url("**to=*")
    address = parse_qs(urlsplit(page.url).query)
    assert (address["zone"][0][:8], address["from"][0][-4:]) == ("Asia/Kat", ":15Z")


def test_a_period_that_ends_today_names_both_of_its_days(page, module_server):
    page.goto(f"{module_server.url}/?from=yesterday&to=yesterday")
    midnight = re.compile(r"^\w+ \d+, 00:00:00$")
    expect(page.locator("#strip time")).to_have_text([midnight, midnight])


def test_a_phone_shows_the_overviews_headings_and_names_whole(page, module_server):
    module_server.store(call("ls", time=NOW), person="on.a.phone@test.example")
    phone = page.context.new_page()
    phone.set_viewport_size({"width": 390, "height": 800})
    phone.goto(f"{module_server.url}/overview/")
    names = phone.locator(".ranking th:first-child")
    expect(names.filter(has_text="on.a.phone@test.example")).to_be_visible()
    assert names.evaluate_all("all => all.filter(th => th.scrollWidth > th.clientWidth)") == []
    phone.close()
