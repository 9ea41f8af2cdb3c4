"""The audit log and an erasure's status, as a browser shows them."""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.browser import violations
from tests.support.samples import rule

SOFTEN = """
from dashboard.policies.rules import drafts
rule = drafts.shipped_rules()["force-push"]
drafts.change_rule(rule["id"], rule | {"action": "ask"}, base=rule, actor="ada")
"""
LEAK = """
import json
from dashboard.policies.rules import drafts
drafts.add_rule(json.load(sys.stdin), actor="bob")
"""


@pytest.fixture(scope="module")
def page(module_server, module_browser):
    return module_browser.sign_in(module_server, timezone_id="Asia/Tokyo")


def test_a_search_on_a_phone_shows_what_changed_and_gives_a_lasting_link(module_server, page):
    module_server.shell(SOFTEN)
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(f"{module_server.url}/audit-log/")
    page.get_by_label("Search").fill('"block to ask"')
    page.get_by_label("From", exact=True).fill("yesterday")
    page.get_by_role("button", name="Search").click()

    expect(page.locator(".audit tbody tr")).to_have_count(1)
    change = page.get_by_role("listitem").filter(has_text="Action: from block to ask")
    change.scroll_into_view_if_needed()
    expect(change).to_be_in_viewport(ratio=1)
    query = dict(parse_qsl(urlsplit(page.url).query))
    assert (query["q"], query["zone"], query["from"][:2]) == ('"block to ask"', "Asia/Tokyo", "20")

    page.get_by_role("link", name="Entry").click()
    expect(change).to_be_visible()
    assert violations(page) == []


def test_an_open_erasure_finishes_by_itself_once_the_rule_is_gone(module_server, page):
    leak = rule("leak", {"effect": "command", "contains": "swordfish-42"})
    module_server.shell(LEAK, json.dumps(leak))
    page.set_viewport_size({"width": 1280, "height": 900})
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"{module_server.url}/erasures/")
    page.get_by_label("A leaked secret").fill("swordfish-42")
    page.get_by_label("Reason").fill("It was pasted into a rule")
    page.get_by_role("button", name="Preview").dblclick()
    page.get_by_role("button", name="Erase").click()

    expect(page.get_by_role("status")).to_contain_text("not fully erased")
    assert violations(page) == []
    editor = page.context.new_page()
    editor.on("dialog", lambda dialog: dialog.accept())
    link = page.get_by_role("link", name="The rule “The rule leak” in the draft")
    editor.goto(module_server.url + link.get_attribute("href"))
    editor.get_by_role("button", name="Delete").click()

    expect(page.get_by_role("status")).to_contain_text("It is erased")
