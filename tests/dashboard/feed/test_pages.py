import random
import re

import pytest

from dashboard.feed import pages
from dashboard.feed.models import SavedView
from tests.support.fleet import Laptop, call, event


@pytest.fixture
def found(laptop, sign_in):
    read = {"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_use_id": "read"}
    laptop.store(
        call("echo 100% ÉTÉ"),
        call("git push -f", verdict="blocked", rule="force-push"),
        event({**read, "tool_input": {"file_path": "/home/dev/project/a_b"}}, "allowed"),
    )
    Laptop("other@test.example").store(call("ls"), call("ls", "PostToolUse"))
    return lambda query: sign_in("auditor").get(f"/?{query}")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", ["ls", "a_b", "git push -f", "echo 100% ÉTÉ"]),
        ("verdict=Blocked", ["git push -f"]),
        ("outcome=ran", ["ls"]),
        ("person=+Other@test.example", ["ls"]),
        ("tool=read", ["a_b"]),
        ("q=été", ["echo 100% ÉTÉ"]),
        ("q=%25", ["echo 100% ÉTÉ"]),
        ("q=_", ["a_b"]),
        ("q=force-push", ["git push -f"]),
        ("q=' OR 1=1 --", []),
        ("tool=Bash&person=dev@test.example&verdict=allowed", ["echo 100% ÉTÉ"]),
        ("q=push git", ["git push -f"]),
        ("q=%22push git%22", []),
        ("q=git*-f", ["git push -f"]),
        ("q=%22", []),
        ("q=NEAR(a b) OR ^x:y", []),
        ("q=ls", ["ls"]),
        ("verdict=blocked,allowed&not_person=dev@test.example", ["ls"]),
        ("tool=Read&tool=Bash&not_outcome=ran&not_verdict=blocked", ["a_b", "echo 100% ÉTÉ"]),
        ("severity=high&rule=force-push&project=Project&event=pretooluse", ["git push -f"]),
        ("from=15 Jan 2027&to=2027-01-15&outcome=ran", ["ls"]),
        ("from=2027-01-15 08:00&zone=America/Lima", []),
        ("to=2027-01-15 08:00", []),
        ("before=3", ["git push -f", "echo 100% ÉTÉ"]),
    ],
)
def test_filters(found, query, expected):
    assert [action.short_summary for action in found(query).context["rows"].actions] == expected


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("verdict=maybe", "Verdict: “maybe” is not one of blocked, asked"),
        ("q=%00", 'id="q-error" class="errorlist" role="alert">Null'),
        (
            "from=2027-02-01&to=2027-01-01",
            'id="to-error" class="errorlist" role="alert">The period ends',
        ),
        ("from=soon", 'id="from-error" class="errorlist" role="alert">“soon” is not a time'),
        ("from=1d&zone=../x", "is not a time zone"),
        ("person=%00", "Person: Null"),
        ("session=a/b", "Session: "),
        ("&".join(f"team={n}" for n in range(51)), "at most 50 values"),
        ("before=x", "Before: "),
    ],
)
def test_a_bad_filter_gets_a_message_and_no_rows(found, query, message):
    response = found(query)
    assert message in response.text
    assert response.context["rows"].actions == []


def test_a_value_that_no_action_has_is_named(found):
    assert "no action has this" in found("person=nobody").text
    assert "no action has this" not in found("person=DEV@test.example").text


def test_the_viewers_zone_goes_into_the_address_so_that_a_link_means_the_same(sign_in):
    client = sign_in("auditor")
    client.cookies["hookwatch_zone"] = "Asia%2FTokyo"
    answers = [client.get(f"/?{q}", headers={"HX-Request": "true"}) for q in ("q=&from=9:00", "q=")]
    assert [each["HX-Replace-Url"] for each in answers] == ["/?from=9%3A00&zone=Asia%2FTokyo", "/"]


def test_a_flood_is_counted_and_its_blocks_are_sent_anyway(laptop, monkeypatch):
    monkeypatch.setattr(pages, "PAGE_SIZE", 5)
    laptop.store(call("seen"))
    since = pages.page(pages.FeedForm({})).size
    laptop.store(*(call(f"echo {n}", verdict="allowed" if n % 9 else "blocked") for n in range(20)))

    news = pages.news(pages.FeedForm({}), since, [1])

    assert (len(news.actions), news.skipped, news.skipped_blocks) == (5, 15, 2)
    assert [action.summary for action in news.blocks] == ["echo 9", "echo 0"]
    laptop.store(call("echo 0", "PostToolUse"))
    later = pages.news(pages.FeedForm({}), news.size, [], kept=[each.id for each in news.blocks])
    assert [(action.summary, action.outcome) for action in later.blocks] == [("echo 0", "ran")]


def test_the_values_on_offer_come_commonest_first_and_can_be_narrowed(found, sign_in):
    def offered(query):
        page = sign_in("auditor").get(f"/feed/values/{query}").text
        return re.findall(r'<span>(.+?)</span> <span class="muted">(\d+)', page)

    assert offered("tool/") == [("Bash", "3"), ("Read", "1")]
    assert offered("person/?find=OTH") == [("other@test.example", "1")]


def test_a_saved_view_is_its_users_own(sign_in):
    for verdict in ("asked", "blocked"):
        sign_in("analyst").post("/feed/views/", {"name": "<b>Stops", "verdict": verdict})
    view = SavedView.objects.get()
    assert '<a href="/?verdict=blocked">&lt;b&gt;Stops' in sign_in("analyst").get("/").text

    assert "Stops" not in sign_in("admin").post(f"/feed/views/{view.pk}/remove/").text
    assert "Give the view a name" in sign_in("analyst").post("/feed/views/", {"name": " "}).text
    assert SavedView.objects.get() == view
    sign_in("analyst").post(f"/feed/views/{view.pk}/remove/")
    assert not SavedView.objects.exists()


@pytest.mark.parametrize(
    "filters", [{}, {"outcome": "unknown"}, {"outcome": "ran"}, {"before": 9}, {"q": "echo 1"}]
)
def test_merging_the_news_always_equals_a_fresh_page(laptop, monkeypatch, filters):
    monkeypatch.setattr(pages, "PAGE_SIZE", 5)
    chance, shown, since = random.Random(1), {}, 0
    events = [call(f"echo {n}", name) for n in range(30) for name in ("PreToolUse", "PostToolUse")]
    chance.shuffle(events)
    while events:
        size = chance.choice([1, 2, 12])
        laptop.store(*events[:size])
        del events[:size]

        news = pages.news(pages.FeedForm(filters), since, list(shown))
        merged = {} if news.is_whole_page else shown
        merged |= {action.id: action.outcome for action in news.actions}
        shown, since = dict(sorted(merged.items(), reverse=True)[:5]), news.size

        fresh = pages.page(pages.FeedForm(filters)).actions
        assert shown == {action.id: action.outcome for action in fresh}
