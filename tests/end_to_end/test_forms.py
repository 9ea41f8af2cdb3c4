"""What every form does: it is sent once, keeps its typing through a failure, and takes dates."""

import re
from datetime import datetime, timedelta
from urllib.parse import parse_qsl, urlsplit
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.support.browser import violations
from tests.support.server import PASSWORD


@pytest.fixture(scope="module")
def server(module_server):
    module_server.add_user("admin")
    return module_server


@pytest.fixture
def page(server, module_browser):
    page = module_browser.page(timezone_id="Asia/Tokyo", locale="en-US")
    page.goto(server.url)
    sign_in(page)
    yield page
    page.context.close()


def sign_in(page):
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator("#connection")).to_have_text("Live")


def start_a_hold(page, server, matter):
    page.goto(f"{server.url}/retention/")
    page.get_by_label("Matter").fill(matter)
    return page.locator("form[action$='/holds/'] button:not([type=button])")


def posts_of(page):
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    return posts


def query_of(page):
    return dict(parse_qsl(urlsplit(page.url).query))


@pytest.mark.parametrize("pause", [0, 250])
def test_a_double_click_sends_a_form_once(page, server, pause):
    button, posts = start_a_hold(page, server, f"Twice in {pause}"), posts_of(page)

    button.dblclick(delay=pause)

    expect(page.get_by_role("cell", name=f"Twice in {pause}")).to_have_count(1)
    assert len(posts) == 1


def test_typing_outlasts_an_expired_sign_in(page, server):
    button = start_a_hold(page, server, "Typed before the sign-in expired")
    page.context.clear_cookies(name="hookwatch_session")

    page.evaluate("htmx.ajax('GET', '/rules/freeze/banner/', '.banners')")  # As every 20 s.
    expect(page.get_by_text("Your sign-in has expired")).to_be_visible()
    page.get_by_role("button", name="Close this message").click()
    button.click()
    expect(page.get_by_text("Your sign-in has expired")).to_be_visible()
    assert violations(page) == []

    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Sign in again").click()
    sign_in(opened.value)
    expect(page.locator("#trouble")).to_be_hidden()
    button.click()
    expect(page.get_by_role("cell", name="Typed before the sign-in expired")).to_be_visible()


def test_a_page_with_no_typing_goes_to_sign_in_and_comes_back(page, server):
    page.get_by_role("searchbox", name="Search", exact=True).fill("push")
    expect(page).to_have_url(re.compile("q=push"))
    page.context.clear_cookies(name="hookwatch_session")

    page.get_by_role("searchbox", name="Search", exact=True).fill("pull")

    sign_in(page)
    assert query_of(page) == {"q": "push"}


def test_a_page_stays_when_its_session_cookie_is_only_being_replaced(page, server):
    page.goto(f"{server.url}/retention/")
    page.route("**/sign-in/check/", lambda route: route.fulfill(status=401), times=1)

    page.evaluate("htmx.ajax('GET', '/nothing/', '.banners')")  # An error leads to a check.

    expect(page.get_by_text("Your sign-in has expired")).to_be_visible()
    expect(page.locator("#trouble")).to_be_hidden()
    expect(page.get_by_label("Matter")).to_be_visible()


def test_a_click_says_so_while_the_server_is_down(page, server):
    feed = page.context.new_page()
    feed.goto(server.url)
    button = start_a_hold(page, server, "Typed while the server was down")
    server.stop()
    try:
        for each in (page, feed):
            expect(each.get_by_text("The server cannot be reached")).to_be_visible()
            each.get_by_role("button", name="Close this message").click()
        button.click()
        feed.get_by_role("searchbox", name="Search", exact=True).press("Enter")
        for each in (page, feed):
            expect(each.get_by_text("The server cannot be reached")).to_be_visible()
    finally:
        server.start()

    expect(page.locator("#trouble")).to_be_hidden()
    button.click()
    expect(page.get_by_role("cell", name="Typed while the server was down")).to_be_visible()


def test_an_error_or_a_new_token_is_brought_into_view_on_a_small_screen(page, server):
    page.set_viewport_size({"width": 390, "height": 400})
    page.goto(f"{server.url}/forwarding/")
    page.get_by_role("button", name="Create token").click()
    expect(page.get_by_text("This field is required.")).to_be_visible()
    expect(page.get_by_label("Token name")).to_be_in_viewport()

    page.get_by_label("Token name").fill("SIEM")
    page.get_by_role("button", name="Create token").dblclick()
    expect(page.locator("#token")).to_be_in_viewport()


def test_the_address_holds_dates_and_the_zone(page, server):
    page.goto(f"{server.url}/overview/?from=1d")
    page.get_by_text("Other period").click()
    page.get_by_label("From", exact=True).fill("last Tuesday")
    days = {datetime.now(ZoneInfo("Asia/Tokyo")).date()}
    page.get_by_role("button", name="Show").click()
    expect(page).to_have_url(re.compile(r"from=\d{4}-"))
    days.add(datetime.now(ZoneInfo("Asia/Tokyo")).date())

    tuesdays = {str(day - timedelta(days=(day.weekday() - 2) % 7 + 1)) for day in days}
    assert query_of(page)["from"] in tuesdays
    assert query_of(page)["zone"] == "Asia/Tokyo"


def test_a_date_can_be_picked_and_keeps_its_time_of_day(page):
    field = page.get_by_role("combobox", name="From")
    field.fill("2026-03-01 09:30")
    field.press("Enter")

    page.locator(".dated", has=field).locator("[type=date]").fill("2026-02-14")

    expect(field).to_have_value("2026-02-14 09:30")
    expect(page).to_have_url(re.compile("from=2026-02-14"))
    assert query_of(page) == {"from": "2026-02-14 09:30", "zone": "Asia/Tokyo"}
