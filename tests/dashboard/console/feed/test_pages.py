import html
import random
import re
from itertools import chain

import pytest
from django.http import QueryDict

from dashboard.activity import search_counts
from dashboard.console.feed import pages
from dashboard.console.feed.models import SavedView
from tests.support.fleet import TIME, Laptop, call, event
from tests.support.history import jumble

HOUR = 3_600_000
COUNT = re.compile(r'href="(/\?[^"]+)"><span.*?(?:<b>|"muted">)(\d+)<')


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
        ("before=x", "Page: This link does not lead"),
    ],
)
def test_a_bad_filter_gets_a_message_and_no_rows(found, query, message):
    response = found(query)
    assert message in response.text
    assert response.context["rows"].actions == []


def test_a_value_that_no_action_has_is_named(found):
    assert "no action has this" in found("person=nobody").text
    assert "no action has this" not in found("person=DEV@test.example").text


def test_the_viewers_zone_goes_into_the_address_so_that_a_link_means_the_same(sign_in, travel):
    travel("2040-03-01 20:00")
    client = sign_in("auditor")
    client.cookies["hookwatch_zone"] = "Asia%2FTokyo"
    answers = [client.get(f"/?{q}", headers={"HX-Request": "true"}) for q in ("q=&from=9:00", "q=")]
    assert [each["HX-Replace-Url"] for each in answers] == [
        "/?from=2040-03-02+09%3A00&zone=Asia%2FTokyo",
        "/",
    ]


def test_a_flood_is_counted_and_its_blocks_are_sent_anyway(laptop, monkeypatch):
    monkeypatch.setattr(pages, "PAGE_SIZE", 5)
    laptop.store(call("seen"))
    since = pages.page(pages.FeedForm({})).size
    laptop.store(*(call(f"echo {n}", verdict="allowed" if n % 9 else "blocked") for n in range(20)))

    news = pages.news(pages.FeedForm({}), since, [1])

    assert (len(news.actions), news.skipped, news.unseen_blocks) == (5, 15, 2)
    assert [action.summary for action in news.blocks] == ["echo 9", "echo 0"]
    laptop.store(call("echo 0", "PostToolUse"))
    shown, kept = ([each.id for each in rows] for rows in (news.actions, news.blocks))
    later = pages.news(pages.FeedForm({}), news.size, shown, kept)
    assert [(action.summary, action.outcome) for action in later.kept] == [("echo 0", "ran")]


def test_the_values_on_offer_come_commonest_first_and_can_be_narrowed(found, sign_in):
    def offered(query):
        page = sign_in("auditor").get(f"/feed/values/{query}").text
        return re.findall(r'<span>(.+?)</span> <span class="muted">(\d+)', page)

    assert offered("tool/") == [("Bash", "3"), ("Read", "1")]
    assert offered("person/?find=OTH") == [("other@test.example", "1")]


def test_a_saved_view_is_its_users_own(sign_in):
    sign_in("analyst").post("/feed/views/", {"name": "<b>Stops", "verdict": "blocked"})
    view = SavedView.objects.get()
    assert '<a href="/?verdict=blocked">&lt;b&gt;Stops' in sign_in("analyst").get("/").text

    assert "Stops" not in sign_in("admin").post(f"/feed/views/{view.pk}/remove/").text
    assert "Give the view a name" in sign_in("analyst").post("/feed/views/", {"name": " "}).text
    assert SavedView.objects.get() == view
    sign_in("analyst").post(f"/feed/views/{view.pk}/remove/")
    assert not SavedView.objects.exists()


@pytest.mark.parametrize(
    "filters",
    [
        {},
        {"outcome": "unknown"},
        {"outcome": "ran"},
        {"before": f"{(TIME + 3 * HOUR) * 1000}-9"},
        {"q": "echo 1"},
    ],
)
def test_merging_the_news_always_equals_a_fresh_page(laptop, monkeypatch, filters):
    """Actions arrive late and with equal times, and move back when their first event follows."""
    monkeypatch.setattr(pages, "PAGE_SIZE", 5)
    chance, shown, since = random.Random(1), [], 0
    events = [
        call(f"echo {n}", name, time=time + delay)
        for n, time in enumerate(chance.choices(range(TIME, TIME + 6 * HOUR, HOUR), k=30))
        for name, delay in (("PreToolUse", 0), ("PostToolUse", 2 * HOUR))
    ]
    chance.shuffle(events)
    while events:
        size = chance.choice([1, 2, 12])
        laptop.store(*events[:size])
        del events[:size]

        news = pages.news(pages.FeedForm(filters), since, [action.id for action in shown])
        merged = {
            action.id: action for action in (*shown * (not news.is_whole_page), *news.actions)
        }
        shown, since = (
            sorted(merged.values(), key=lambda each: each.position, reverse=True)[:5],
            news.size,
        )

        fresh = pages.page(pages.FeedForm(filters)).actions
        assert [(a.id, a.outcome) for a in shown] == [(a.id, a.outcome) for a in fresh]


def test_a_block_that_arrives_too_late_for_the_page_is_sent_once(laptop, monkeypatch):
    monkeypatch.setattr(pages, "PAGE_SIZE", 2)
    laptop.store(call("old", verdict="blocked", time=TIME - HOUR), call("one"), call("two"))
    first = pages.page(pages.FeedForm({}))
    shown = [action.id for action in first.actions]
    laptop.store(
        call("late", time=TIME - HOUR), call("late block", verdict="blocked", time=TIME - HOUR)
    )

    news = pages.news(pages.FeedForm({}), first.size, shown)
    laptop.store(*(call(each, "PostToolUse", time=TIME - HOUR) for each in ("old", "late block")))
    later = pages.news(pages.FeedForm({}), news.size, shown)

    assert (news.actions, news.skipped, news.unseen_blocks) == ([], 0, 1)
    assert [action.summary for action in news.blocks] == ["late block"]
    assert (later.actions, later.blocks) == ([], [])


def test_a_row_leaves_the_last_hour_with_no_new_entry(laptop, travel):
    travel("2027-01-15 08:30")
    laptop.store(call("ls"))
    first = pages.page(pages.FeedForm({"from": "1h"}))
    travel("2027-01-15 09:30")

    news = pages.news(pages.FeedForm({"from": "1h"}), first.size, [first.actions[0].id])

    assert (news.is_whole_page, news.actions) == (True, [])


@pytest.fixture
def get(sign_in, travel):
    travel("2027-01-17 09:59")
    client = sign_in("auditor")
    client.cookies["hookwatch_zone"] = "Asia%2FKolkata"
    return client.get


def commands(response):
    return [action.summary for action in response.context["rows"].actions]


def test_pages_go_by_the_time_shown_and_keep_their_place(laptop, get, monkeypatch):
    monkeypatch.setattr(pages, "PAGE_SIZE", 2)
    for command, hours in (("26", 26), ("28", 28), ("22", 22), ("26 too", 26), ("20", 20)):
        laptop.store(call(command, time=TIME - (30 - hours) * HOUR))

    first = get("/")
    laptop.store(call("30"), call("24", time=TIME - 6 * HOUR))
    second = get(f"/?before={first.context['rows'].older}")
    third = get(f"/?before={second.context['rows'].older}")

    assert list(map(commands, (first, second, third))) == [
        ["28", "26 too"],
        ["26", "24"],
        ["22", "20"],
    ]
    assert not third.context["rows"].has_older
    assert commands(get("/?before=4")) == ["26", "24"]  # As the first release's links have it.
    assert commands(get("/?before=0")) == []


@pytest.mark.parametrize(
    "query",
    [
        "",
        "from=24h",
        "q=git&not_device=cy",
        "person=ann@test.example&not_verdict=asked&from=2027-01-16&to=2027-01-17 09:10",
    ],
)
def test_each_count_above_the_table_and_in_a_menu_opens_that_many_rows(
    laptop, get, monkeypatch, query
):
    monkeypatch.setattr(pages, "PAGE_SIZE", 1000)
    jumble(60)
    laptop.store(call("git unjudged", verdict=None, time=TIME + 49 * HOUR))

    def rows(address):
        return pages.page(pages.FeedForm(QueryDict(html.unescape(address)[2:]))).actions

    page = get(f"/?{query}")
    above = (get(f"/feed/activity/?{query}") if "q=" in query else page).text
    strip = COUNT.findall(above)
    menus = [
        COUNT.findall(get(f"/feed/values/{facet}/?{query}").text)
        for facet in ("verdict", "person", "tool", "rule")
    ]

    assert f'"total">{len(commands(page))} actions' in above
    assert sum(int(count) for _, count in strip) == len(commands(page))
    assert all(menus)
    for address, count in chain(strip, *menus):
        assert len(rows(address)) == int(count), address
        assert ("zone=Asia%2FKolkata" in address) == ("from=" in query)


def test_the_last_24_hours_start_at_the_same_second_everywhere(laptop, get):
    laptop.store(call("out", time=TIME + 25 * HOUR + HOUR // 2), call("in", time=TIME + 27 * HOUR))

    assert commands(get("/?from=24h")) == ["in"]
    for page in ("/?from=24h", "/overview/", "/people/dev@test.example/?from=24h"):
        assert get(page).context["activity"].total == 1


def test_projects_whose_names_differ_in_case_or_blanks_are_counted_apart(laptop, get):
    for number, name in enumerate(["shop", "Shop", "Shop", "shop ", "shop ", "shop "]):
        own = call(f"ls {number}")
        own["hookwatch"]["project"] = f"/home/dev/{name}"
        laptop.store(own)

    overview = get("/overview/?from=2027-01-15").text

    figures = re.findall(r'href="(/\?[^"]*project=[^"]+)">(\d+)<', overview)
    assert sorted(count for _, count in figures) == ["1", "2", "3"]
    for address, count in figures:
        assert len(commands(get(html.unescape(address)))) == int(count)


def test_the_rows_do_not_wait_for_counts_that_read_many_actions(laptop, get, monkeypatch):
    monkeypatch.setattr(search_counts, "MOST_READ_AT_ONCE", 2)
    laptop.store(*(call(f"ls {n}") for n in range(3)))
    filters = "tool=Bash&device=laptop"

    page = get(f"/?{filters}")

    assert len(commands(page)) == 3
    assert "Counting the matches" in page.text
    assert "3 actions" in get(f"/feed/activity/?{filters}").text
    assert "3 actions" in get("/?person=dev@test.example").text  # The tallies have this count.


def test_counts_that_leave_out_older_actions_say_so(laptop, get, monkeypatch):
    monkeypatch.setattr(search_counts, "MOST_READ", 2)
    monkeypatch.setattr(search_counts, "ALWAYS_COUNTED", 2)
    laptop.store(*(call(f"ls {n}", time=TIME - n * HOUR) for n in range(9)))

    page = get("/?tool=Bash")

    assert "3 actions</span>. Older ones are" in page.text
    assert commands(get(f"/?{page.context['activity'].query}")) == ["ls 0", "ls 1", "ls 2"]
    assert ">3+<" in get("/feed/values/device/?tool=Bash").text
