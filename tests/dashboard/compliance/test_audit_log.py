import io
import re
from html import unescape

import pytest
from django.core.management import call_command

from dashboard.activity.models import Action, Change
from dashboard.compliance.audit import search
from dashboard.compliance.integrity import checking
from dashboard.policies.rules import drafts
from dashboard.trail import log
from tests.support.audit import log_rows
from tests.support.deriving import rebuild
from tests.support.fleet import call


def by(actor):
    changes = Change.objects.filter(actor=actor).order_by("entry")
    return [(each.kind, each.entry.read_body()) for each in changes]


def sentences(client, **filters):
    return [row[0] for row in log_rows(client, **filters)]


def test_searches_and_views_are_logged_once_and_stay_out_of_the_feed(laptop, sign_in):
    laptop.store(call("ls"))
    client, action = sign_in("auditor"), Action.objects.get()
    paths = [action.get_absolute_url(), f"/sessions/{action.session}/", "/people/dev@test.example/"]
    for path in 2 * ["/", "/?q=<b>ls&verdict=Allowed", "/?verdict=maybe", "/actions/none/", *paths]:
        client.get(path)

    assert by("auditor") == [
        ("trail.searched", {"actor": "auditor", "filters": {"q": "<b>ls", "verdict": ["allowed"]}}),
        *(("trail.viewed", {"actor": "auditor", "path": path}) for path in paths),
    ]
    assert Action.objects.count() == 1
    assert log_rows(client, about="Searches and views", actor="AUDITOR") == [
        ["Viewed the audit log", "Page: /audit-log/"],
        ["Viewed a person's activity", f"Page: {paths[2]}"],
        ["Viewed a session", f"Page: {paths[1]}"],
        ["Viewed an action", f"Page: {paths[0]}"],
        ["Searched the feed", "Search: <b>ls", "Verdict: allowed"],
    ]


def test_it_pages_through_every_change_once(laptop, sign_in, monkeypatch):
    monkeypatch.setattr(search, "STEP", 7)
    client = sign_in("auditor")
    log.append([log.NewEntry("token.created", {"actor": "admin", "name": n}) for n in range(60)])
    first = client.get("/audit-log/").context
    second = client.get("/audit-log/", {"before": first["older"]}).context
    seen = [row.change.pk for page in (first, second) for row in page["rows"]]
    assert seen == list(Change.objects.order_by("-entry").values_list("pk", flat=True))
    assert second["older"] is None


def test_search_finds_the_words_shown_before_and_after_they_are_indexed(sign_in, monkeypatch):
    monkeypatch.setattr(search, "STEP", 2)
    rule = drafts.shipped_rules()["force-push"]
    drafts.change_rule(rule["id"], rule | {"action": "ask"}, base=rule, actor="Zoë")
    log.log_change("token.created", actor="admin", name="100% SIEM\0")
    changed = [f"Changed the rule “{rule['title']}” in the draft"]
    created = ["Created the read token “100% SIEM⟨U+0000⟩”"]
    expected = {
        '"from block to ask"': changed,
        "ZOË draft": changed,
        "rule.changed": changed,
        "% siem": created,
        "1_0": [],
        "Zoë SIEM": [],
        f"zoë {rule['reason']}": [],  # It is in the entry, but it did not change.
    }
    client = sign_in("auditor")
    for is_indexed in (False, True):
        assert {q: sentences(client, q=q) for q in expected} == expected
        assert search.is_due() != is_indexed
        search.index()


def test_indexing_does_not_bring_back_an_entry_that_was_erased_meanwhile(trail):
    log.log_change("token.created", actor="admin", name="swordfish-42")
    own = Change.objects.filter(kind="token.created")
    read = list(own.select_related("entry"))
    own.delete()
    search.refresh(read)
    assert not own.exists()


def test_the_check_corrects_search_text_that_would_hide_an_entry(sign_in):
    log.log_change("token.created", actor="admin", name="Hidden")
    Change.objects.update(search_text="nothing")
    client = sign_in("auditor")
    assert sentences(client, q="hidden") == []
    assert checking.run().fault == ""
    assert sentences(client, q="hidden") == ["Created the read token “Hidden”"]


def test_dates_are_read_in_the_links_zone_and_every_link_keeps_them(sign_in, travel):
    for name, time in {"Early": "14:59", "Late": "15:00"}.items():
        travel(f"2090-03-01 {time}")
        log.log_change("token.created", actor="admin", name=name)
    client = sign_in("auditor")
    day = {"q": "token", "from": "2090-03-01", "to": "2090-03-01"}
    assert len(sentences(client, **day, zone="UTC")) == 2
    assert sentences(client, **day, zone="Asia/Tokyo") == ["Created the read token “Early”"]

    client.cookies["hookwatch_zone"] = "Asia/Tokyo"
    page = unescape(client.get("/audit-log/", {"q": "token", "from": "today"}).text)
    query = "?q=token&from=2090-03-02&zone=Asia%2FTokyo"
    assert f'rel="canonical" href="{query}"' in page
    assert f'href="{query}&actor=admin"' in page
    assert "The filters are not valid" in client.get("/audit-log/", {"from": "soon"}).text


@pytest.mark.django_db(transaction=True)
def test_an_entry_keeps_its_time_and_place_through_erasures_and_a_rebuild(
    sign_in, travel, monkeypatch
):
    for day, name in enumerate(("First", "swordfish-42 and marlin-4242", "Third"), 1):
        travel(f"2090-03-0{day}")
        log.log_change("token.created", actor="admin", name=name)
    search.index()
    travel("2090-06-01")
    for secret in ("swordfish-42", "marlin-4242"):
        monkeypatch.setattr("sys.stdin", io.StringIO(secret))
        call_command("erase", "--secret-stdin", "--reason", "It leaked", "--apply")

    client, masked = sign_in("auditor"), "Created the read token “[erased] and [erased]”"
    for _ in range(2):
        assert [each.partition("token ")[2] for each in sentences(client, actor="admin")] == [
            "“Third”",
            "“[erased] and [erased]”",
            "“First”",
        ]
        day = {"from": "2090-03-02", "to": "2090-03-02"}
        assert sentences(client, **day) == [masked]
        assert sentences(client, q="swordfish") == []
        assert checking.run().fault == ""
        rebuild()
    assert not Change.objects.filter(search_text__contains="swordfish").exists()
    place = client.get("/audit-log/", day).context["rows"][0].change.place
    assert "An erasure masked text" in client.get("/audit-log/", {"entry": place}).text


def test_a_long_entry_is_cut_short_in_the_list_and_whole_on_its_page(sign_in):
    names = [f"host-{number}" for number in range(30)]
    log.log_change(
        "draft.changed", actor="a", before={"production": []}, after={"production": names}
    )
    client = sign_in("auditor")
    [row] = log_rows(client, q="host-29")
    assert row[-2:] == ["Production: added host-7", "Show all details"]
    place = Change.objects.get(kind="draft.changed").place
    assert "added <ins>host-29</ins>" in client.get("/audit-log/", {"entry": place}).text
    assert client.get("/audit-log/", {"entry": 10**9}).status_code == 404


@pytest.mark.parametrize("role", ["auditor", "admin"])
def test_a_row_links_only_to_a_page_that_exists_and_that_the_role_may_open(laptop, sign_in, role):
    client, rules = sign_in(role), drafts.shipped_rules()
    for kind, facts in {
        "rule.changed": {"before": rules["force-push"], "after": rules["force-push"]},
        "rule.deleted": {"before": rules["force-push"] | {"id": "gone"}},
        "user.changed": {"user": role},
        "alert.raised": {"alert": 404, "title": "Pruned"},
        "alert.thresholds_changed": {},
        "invitation.made": {"invitation": 1},
        "forwarder.removed": {"name": "Gone"},
        "hold.released": {"reason": "A matter", "period": [None, None]},
    }.items():
        log.log_change(kind, actor="admin", **facts)

    links = {row.change.kind: row.link for row in client.get("/audit-log/").context["rows"]}
    common = {"trail.viewed", "policy.published", "person.invited", "device.enrolled"}
    own = {"user.changed", "alert.thresholds_changed", "invitation.made"}
    assert set(filter(links.get, links)) == {"rule.changed", "hold.released", *common} | (
        own if role == "admin" else {"forwarder.removed"}
    )
    assert {client.get(link).status_code for link in links.values() if link} == {200}


def test_markup_in_an_entry_stays_text(sign_in):
    markup = "<img src=x>{name}"
    log.log_change(
        "user.changed", actor=markup, user=markup, before={markup: 1}, after={markup: markup}
    )
    client, place = sign_in("auditor"), Change.objects.get(kind="user.changed").place
    for query in ({}, {"entry": place}):
        page = client.get("/audit-log/", query).text
        assert "Changed the user &lt;img src=x&gt;{name}" in page
        assert not re.search("<img", page)


def test_a_period_is_shown_in_the_zone_that_its_entry_names(sign_in):
    client, zone = sign_in("auditor"), {"zone": "Asia/Kathmandu"}
    client.get("/", {"from": "2026-12-25T18:15Z", **zone})
    export = {"format": "jsonl", "clock": "happened", "from": "2026-12-26", "to": "2026-12-26"}
    client.post("/exports/new/", export | zone)

    started, searched = log_rows(client, q="Kathmandu")
    period = {"From: 2026-12-26 00:00:00", "Time zone: Asia/Kathmandu"}
    assert period < set(searched)
    assert period | {"To: 2026-12-27 00:00:00"} < set(started)
    assert "Period goes by: When each action happened, as in the feed" in started
