import random

import pytest

from dashboard.feed import pages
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
        ("before=3", ["git push -f", "echo 100% ÉTÉ"]),
    ],
)
def test_filters(found, query, expected):
    assert [action.short_summary for action in found(query).context["rows"].actions] == expected


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("verdict=maybe", "Verdict: Select a valid"),
        ("q=%00", "Search: Null"),
        ("before=x", "Before: "),
    ],
)
def test_a_bad_filter_gets_a_message_and_no_rows(found, query, message):
    response = found(query)
    assert message in response.text
    assert response.context["rows"].actions == []


@pytest.mark.parametrize("filters", [{}, {"outcome": "unknown"}, {"outcome": "ran"}, {"before": 9}])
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
