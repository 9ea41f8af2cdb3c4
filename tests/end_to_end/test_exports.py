"""Exports as their users meet them."""

import csv

import pytest
from playwright.sync_api import expect

from tests.support.fleet import call

MORNING = 1_700_000_000_000  # 2023-11-15 07:13 in Tokyo, and the day before in UTC.


@pytest.fixture(scope="module")
def server(module_server):
    """Three actions, which were logged long after they happened."""
    names = ("PreToolUse", "PostToolUse")
    module_server.store(*(call(each, name, time=MORNING) for each in "abc" for name in names))
    return module_server


@pytest.fixture
def page(server, module_browser):
    page = module_browser.sign_in(server, "auditor", timezone_id="Asia/Tokyo")
    yield page
    page.context.close()


def download_newest(page, folder):
    with page.expect_download() as download:
        page.locator("#list tbody tr").first.get_by_role("link", name="Download").click()
    download.value.save_as(file := folder / download.value.suggested_filename)
    return file


def test_the_feed_and_new_export_give_the_same_rows_and_a_double_click_one_file(
    server, page, tmp_path
):
    def commands():
        with download_newest(page, tmp_path).open(encoding="utf-8-sig") as file:
            return [row["command_or_path"] for row in csv.DictReader(file)]

    page.goto(f"{server.url}/?from=2023-11-15&to=2023-11-15")
    expect(page.locator("#rows code")).to_have_text(["c", "b", "a"])
    page.get_by_role("button", name="Export CSV").dblclick()
    assert commands() == ["c", "b", "a"]

    page.get_by_role("link", name="New export").click()
    page.get_by_label("JSON Lines").check()
    expect(page.get_by_text("The period goes by")).to_be_visible()
    page.get_by_label("CSV of actions").check()
    expect(page.get_by_text("The period goes by")).to_be_hidden()
    for end in ("From", "To"):
        page.get_by_label(end, exact=True).fill("2023-11-15")
    page.get_by_role("button", name="Start the export").dblclick()
    assert commands() == ["c", "b", "a"]
    expect(page.locator("#list tbody tr", has_text="CSV of actions")).to_have_count(2)

    with page.expect_download():
        page.get_by_role("link", name="Download").first.dblclick(delay=300)
    page.goto(f"{server.url}/audit-log/?q=downloaded+CSV")
    expect(page.get_by_text("Downloaded an export")).to_have_count(3)
