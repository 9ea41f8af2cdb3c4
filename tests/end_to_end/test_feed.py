"""The feed in Chromium."""

import csv
import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_equals_a_fresh_load, choose, row
from tests.support.fleet import call
from tests.support.waiting import until


@pytest.fixture
def page(browser, server, device):
    return browser.sign_in(server, "analyst", timezone_id="Asia/Tokyo")


def fire_many(device, commands):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(device.bash, commands))
    device.run("sync")


def test_a_flood_is_counted_keeps_every_block_in_view_and_ends_as_a_fresh_load(page, server):
    for start in (0, 500, 1000):
        server.store(
            *(
                call(f"echo {n}", verdict="allowed" if n % 250 else "blocked")
                for n in range(start, start + 500)
            )
        )

    expect(row(page, "echo 1499")).to_be_visible()
    expect(page.locator("#rows tr")).to_have_count(50)
    expect(page.locator("#blocks .what")).to_have_text([f"echo {n}" for n in range(1250, -1, -250)])
    skipped = int(page.locator("#skipped").inner_text().split()[0].replace(",", ""))
    assert skipped in (1350, 1400, 1450)  # A page that stood for a while was not skipped.
    assert_equals_a_fresh_load(page)
    page.locator("#skipped").click()
    expect(page.locator("#rows .what").first).to_have_text("echo 1449")


def test_rows_do_not_move_under_the_pointer(page, device):
    device.bash("make", tool_use_id="make")
    row(page, "make").hover()
    place = row(page, "make").bounding_box()

    device.bash("cat .env")
    device.bash("make", "PostToolUse", tool_use_id="make")

    expect(page.locator("#waiting")).to_have_text("1 new, 1 blocked")
    expect(row(page, "make").locator(".result")).to_have_text("ran")
    assert row(page, "make").bounding_box() == place
    page.mouse.move(0, 0)
    expect(page.locator("#rows .what")).to_have_text(["cat .env", "make"])


def test_a_value_is_excluded_with_a_click_and_the_view_is_saved(page, device):
    fire_many(device, ["cat .env", "ls"])
    expect(page.locator("#rows tr")).to_have_count(2)
    row(page, "ls").locator(".verdict").hover()
    page.get_by_role("button", name="Exclude", exact=True).click()
    expect(page.locator("#rows .what")).to_have_text(["cat .env"])
    page.get_by_text("Views").click()
    page.get_by_label("Save these filters as").fill("Noticed")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("link", name="Noticed")).to_have_attribute(
        "href", "/?not_verdict=allowed"
    )

    page.keyboard.press("Escape")
    page.locator(".chip a").click()
    expect(page.locator("#rows .what")).to_have_text(["ls"])
    page.get_by_role("button", name="Remove the filter on allowed").click()
    expect(page.locator("#rows tr")).to_have_count(2)


def test_the_keyboard_moves_opens_searches_and_pauses(page, device):
    for command in ("echo first", "echo second"):
        device.bash(command)
    expect(page.locator("#rows tr")).to_have_count(2)

    page.keyboard.type("jjo")
    expect(page.locator("#panel pre").first).to_have_text("echo first")
    page.keyboard.type("k")
    expect(page.locator("#panel pre").first).to_have_text("echo second")
    page.keyboard.press("Escape")
    page.keyboard.type("/first")
    expect(page.locator("#rows .what")).to_have_text(["echo first"])
    page.keyboard.press("Escape")
    page.keyboard.type("p?")
    expect(page.locator("#connection")).to_have_text("Paused")
    page.get_by_label("Use these in this browser").uncheck()
    page.keyboard.type("p")
    expect(page.locator("#connection")).to_have_text("Paused")


def test_a_reversed_period_gets_a_message_beside_the_field(page):
    page.get_by_label("From", exact=True).fill("today")
    page.get_by_label("To", exact=True).fill("3 days ago")
    page.keyboard.press("Enter")
    expect(page.get_by_label("To", exact=True)).to_have_accessible_description(
        re.compile("ends before")
    )


def test_a_row_and_its_panel_change_in_place_when_the_outcome_arrives(page, device):
    device.bash("make build", tool_use_id="first")
    expect(row(page, "make build").locator(".result")).to_have_text("unknown")
    device.bash("make test")
    expect(row(page, "make test")).to_be_visible()  # Under the pointer, it would be held back.
    row(page, "make build").locator(".time").click()
    expect(page.locator("#panel")).to_contain_text("No result has been reported.")

    device.bash("make build", "PostToolUseFailure", tool_use_id="first", error="Exit code 2")

    expect(page.locator("#rows .what, #rows .result")).to_have_text(
        ["make test", "unknown", "make build", "failed"]
    )
    expect(page.locator("#panel")).to_contain_text("Exit code 2")
    page.keyboard.press("Escape")
    expect(page.locator("#panel")).to_be_hidden()
    expect(row(page, "make build").locator(".open")).to_be_focused()


def test_times_are_in_the_viewers_zone_with_utc_on_hover(page, device):
    device.bash("ls")
    time = row(page, "ls").locator("time")
    utc_hour = int(time.get_attribute("title").split()[1][:2])
    assert f"{(utc_hour + 9) % 24:02}:" in time.inner_text()


def test_markup_and_hidden_characters_stay_text(page, device):
    markup = "echo '<img src=x onerror=alert(1)></td></tr><b hx-get=/ hx-trigger=load>'"
    device.bash(f"{markup} \u202e\0")

    expect(page.locator("#rows code")).to_have_text(f"{markup} ⟨U+202E⟩⟨U+0000⟩")
    page.locator("#rows .open").click()
    expect(page.locator("#panel pre").first).to_contain_text(markup)
    expect(page.locator("img, b[hx-get]")).to_have_count(0)


def test_live_rows_obey_the_filters_which_are_in_the_address(page, device):
    fire_many(device, ["cat .env", "ls"])
    expect(page.locator("#rows tr")).to_have_count(2)
    row(page, "cat .env").get_by_role("link", name="blocked").click()
    expect(page.locator("#rows .what")).to_have_text(["cat .env"])
    page.get_by_role("searchbox", name="Search").fill("FORCE")
    expect(page.get_by_text("No action matches")).to_be_visible()

    fire_many(device, ["echo force", "git push --force origin main", "head .env"])

    expect(page.locator("#rows .what")).to_have_text(["git push --force origin main"])
    assert page.url.endswith("/?q=FORCE&verdict=blocked")
    assert_equals_a_fresh_load(page)


def test_a_row_leaves_when_it_no_longer_matches(page, device):
    choose(page, "Outcome", "unknown")
    page.wait_for_url("**/?outcome=unknown")
    device.bash("sleep 1", tool_use_id="one")
    device.bash("sleep 2")
    expect(page.locator("#rows tr")).to_have_count(2)
    row(page, "sleep 1").locator(".open").click()
    expect(page.locator("#panel .facts .outcome")).to_have_text("unknown")

    device.bash("sleep 1", "PostToolUse", tool_use_id="one")

    page.mouse.move(0, 0)
    expect(page.locator("#rows .what")).to_have_text(["sleep 2"])
    expect(page.locator("#panel .facts .outcome")).to_have_text("ran")


def test_back_undoes_a_filter(page, device):
    fire_many(device, ["cat .env", "ls"])
    expect(page.locator("#rows tr")).to_have_count(2)
    row(page, "cat .env").get_by_role("link", name="blocked").click()
    page.wait_for_url("**/?verdict=blocked")

    page.evaluate("history.back()")

    expect(page.locator("#rows tr")).to_have_count(2)
    expect(page.locator(".chip")).to_have_count(0)


def test_a_filter_chosen_during_an_outage_applies_after_it(page, server, device):
    fire_many(device, ["cat .env", "ls"])
    expect(row(page, "cat .env")).to_be_visible()
    server.stop()
    with page.expect_event("requestfailed", lambda request: "blocked" in request.url):
        row(page, "cat .env").get_by_role("link", name="blocked").click()

    server.start()

    page.wait_for_url("**/?verdict=blocked")
    expect(page.locator("#rows .what")).to_have_text(["cat .env"])


def test_pausing_holds_the_table_still_and_loses_nothing(page, device):
    other = page.context.new_page()
    other.goto(page.url)
    page.get_by_role("button", name="Pause").click()
    expect(page.locator("#connection")).to_have_text("Paused")

    for count in (1, 2):
        device.bash(f"echo {count}")
        expect(other.locator("#rows tr")).to_have_count(count)
    expect(page.locator("#waiting")).to_have_text("2 new")
    assert page.locator("#rows tr").count() == 0

    page.get_by_role("button", name="Resume").click()
    expect(page.locator("#rows .what")).to_have_text(["echo 2", "echo 1"])


def test_a_reconnect_leaves_no_gap_and_no_repeat(page, server, device):
    device.bash("echo before", tool_use_id="before")
    expect(page.locator("#rows tr")).to_have_count(1)
    page.context.set_offline(True)
    os.kill(server.pids("Daphne")[0], signal.SIGKILL)
    expect(page.locator("#connection")).to_have_text("Reconnecting")
    device.bash("echo before", "PostToolUse", tool_use_id="before")
    device.bash("echo during")
    until(lambda: len(server.events()) == 3)

    page.context.set_offline(False)

    expect(page.locator("#connection")).to_have_text("Live")
    expect(page.locator("#rows .what, #rows .result")).to_have_text(
        ["echo during", "unknown", "echo before", "ran"]
    )
    assert_equals_a_fresh_load(page)


def test_it_stays_live_when_redis_is_restarted(page, server, device):
    os.kill(server.pids("Redis")[0], signal.SIGKILL)
    device.bash("echo after")
    expect(row(page, "echo after")).to_be_visible()


def test_older_pages_hold_what_the_live_page_lets_go(page, device):
    commands = [f"echo {number}" for number in range(80)]
    fire_many(device, commands)
    assert_equals_a_fresh_load(page)
    newest = page.locator("#rows .what").all_inner_texts()

    page.get_by_role("link", name="Older").click()

    expect(page.locator("#rows tr")).to_have_count(30)
    assert sorted(newest + page.locator("#rows .what").all_inner_texts()) == sorted(commands)
    expect(page.locator("#older")).to_be_hidden()


def test_the_filtered_trail_downloads(page, device):
    fire_many(device, ["cat .env", "ls"])
    choose(page, "Verdict", "blocked")
    expect(page.get_by_role("link", name="Clear filters")).to_be_visible()

    page.get_by_role("button", name="Export CSV").click()
    with page.expect_download() as sheet:
        page.get_by_role("link", name="Download").click()

    with open(sheet.value.path(), encoding="utf-8-sig") as file:
        assert [line["command_or_path"] for line in csv.DictReader(file)] == ["cat .env"]


def test_signing_out_elsewhere_ends_the_live_feed(page):
    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_reloading_the_enrolment_commands_invites_no_one_again(browser, server):
    page = browser.sign_in(server)
    page.get_by_role("link", name="Enrol a device").click()
    page.get_by_label("email address").fill("dev@test.example")
    page.get_by_role("button", name="Show the commands").click()
    expect(page.locator("#commands")).to_be_visible()
    page.wait_for_url("**/devices/")

    page.reload()

    expect(page.get_by_label("email address")).to_be_visible()
    assert [entry["kind"] for entry in server.entries()].count("person.invited") == 1
