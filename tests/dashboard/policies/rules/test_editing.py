import re

import pytest

from collector import agents
from collector.effects.disk.probe import Probe
from collector.hooks.decision import decide
from collector.policy.index.build import build_index
from collector.policy.packs import lite
from dashboard.policies.rules import drafts, publishing
from dashboard.policies.rules.forms import conditions
from dashboard.policies.rules.models import DraftRule, PublishedPolicy
from dashboard.trail.models import Entry
from tests.support.samples import PROMPT_RULE

TYPED = {
    "title": "No teardown",
    "kind": "run",
    "pattern": "terraform destroy",
    "action": "block",
    "severity": "high",
    "reason": "It is shared.",
    "enabled": "on",
}


def stored(slug="force-push"):
    return DraftRule.objects.get(slug=slug).definition


def published_ids():
    return [rule["id"] for rule in PublishedPolicy.objects.latest().read()["rules"]]


def test_a_new_server_publishes_the_built_in_rules(trail):
    assert PublishedPolicy.objects.get().read()["rules"] == lite()


def test_a_rule_reaches_the_policy_only_when_it_is_published(admin, form_at):
    admin.post("/rules/new/", TYPED)
    assert "no-teardown" not in published_ids()
    assert "new in draft" in admin.get("/rules/").text

    admin.post("/rules/publish/", {**form_at("/rules/publish/"), "note": "After the outage"})

    assert published_ids()[-1] == "no-teardown"
    logged = Entry.objects.filter(kind="policy.published").latest("seq").read_body()
    assert (logged["actor"], logged["version"], logged["note"]) == ("admin", 2, "After the outage")
    assert [change["after"]["when"] for change in logged["changes"]] == [
        [{"effect": "run", "program": ["terraform"], "words": ["destroy"]}]
    ]


def test_the_review_shows_what_changes_in_settings_json(admin, form_at):
    admin.post("/rules/new/", TYPED)
    assert "It does not change" in admin.get("/rules/publish/").text

    admin.post("/rules/new/", TYPED | {"pattern": "tofu destroy"})
    admin.post("/rules/edit/hooks-off/", {**form_at("/rules/edit/hooks-off/"), "enabled": ""})
    review = admin.get("/rules/publish/").context
    place, *lines = review["comparison"].settings_json
    assert place == ("place", "hooks.ConfigChange")
    assert ("added", '+      "async": true') in lines
    assert list(DraftRule.objects.values_list("slug", flat=True))[-2:] == [
        "no-teardown",
        "no-teardown-2",
    ]


@pytest.mark.parametrize(
    ("typed", "field", "message"),
    [
        ({"kind": "command-regex", "pattern": "rm ("}, "pattern", "regex is invalid"),
        ({"kind": "prompt-contains", "action": "ask"}, "action", "cannot be asked about"),
        ({"pattern": "echo 'open"}, "pattern", "quote is not closed"),
        ({"pattern": "git push *"}, "pattern", "use a regex"),
        ({"pattern": "cat *.log"}, "pattern", "use a regex"),
        ({"pattern": "curl|sh"}, "pattern", "use a regex"),
        ({"pattern": "helm uninstall; ls"}, "pattern", "use a regex"),
        ({"pattern": "echo x >/etc/motd"}, "pattern", "use a regex"),
        ({"pattern": "chmod -R 777 ~"}, "pattern", "is expanded"),
        ({"pattern": 'touch "$HOME/x"'}, "pattern", "is expanded"),
        ({"pattern": "$ terraform destroy"}, "pattern", "Leave it out"),
        ({"pattern": "STAGE=prod make deploy"}, "pattern", "Leave out the variable"),
        ({"pattern": "npm publish, yarn publish"}, "pattern", "a line of its own"),
        ({"pattern": "“terraform destroy”"}, "pattern", "curly quotes"),
        ({"kind": "command-regex", "pattern": "prod|"}, "pattern", "every command"),
        ({"kind": "prompt-regex", "pattern": "(secret)?"}, "pattern", "every prompt"),
        ({"kind": "command-regex", "pattern": "(a+)+$"}, "pattern", "too slow"),
        ({"kind": "path", "pattern": "*.{js,ts}", "access": ["read"]}, "pattern", "never match"),
        ({"kind": "path"}, "access", "required"),
        ({"kind": "tool", "pattern": "Bash(ls)"}, "pattern", "name, which may have"),
        ({"kind": "loop", "loops": ["failing"]}, "times", "required"),
        ({"unless_runs": "a | b"}, "unless_runs", "use a regex"),
        ({"deny": "on", "action": "ask"}, "deny", "cannot ask or flag"),
        ({"deny": "on", "unless_paths": "a"}, "deny", "takes no exclusion"),
        ({"deny": "on", "kind": "command-contains"}, "deny", "Write the entries yourself"),
        ({"deny": "on", "deny_entries": "rm -rf"}, "deny", "not a permission rule"),
        ({"starts": "2027-02-01", "until": "2027-01-01"}, "until", "ends before it starts"),
        ({"until": "2027-03-28T02:30", "zone": "Europe/Berlin"}, "until", "may not exist"),
        ({"zone": "Mars"}, "zone", "Europe/Berlin"),
        ({"pattern": " \n "}, "pattern", "required"),
        ({"title": "a\0b"}, "title", "Null characters"),
    ],
)
def test_a_mistake_is_named_beside_its_field(admin, typed, field, message):
    errors = admin.post("/rules/new/", TYPED | typed).context["form"].errors
    assert list(errors) == [field]
    assert message in errors[field][0]
    assert DraftRule.objects.count() == len(lite())


@pytest.mark.parametrize(
    "line",
    [
        "git reset --hard HEAD~1",
        "psql -c 'SELECT * FROM a; SELECT $1, 2'",
        'git commit -m "a, b | c"',
        r"find -exec true \;",
        "make STAGE=prod",
        "~/bin/deploy --to=a,b",
    ],
)
def test_a_rule_matches_the_command_that_it_was_typed_from(tmp_path, line):
    clauses = conditions.to_clauses({"kind": "run", "pattern": line})
    policy = {"version": 1, "production": [], "rules": [{**PROMPT_RULE, "when": clauses}]}
    here = str(tmp_path)
    assert (
        decide(
            agents.read(agents.payloads().for_command(line, here)),
            build_index(policy),
            Probe(here, here),
        )["verdict"]
        == "blocked"
    )
    assert conditions.to_clauses(conditions.from_clauses(clauses)) == clauses


def test_a_reason_keeps_its_lines_without_carriage_returns(admin):
    admin.post("/rules/new/", {**TYPED, "reason": "One.\r\nTwo.", "safer": "Ask.\r\nWait."})
    rule = DraftRule.objects.get(slug="no-teardown").definition
    assert (rule["reason"], rule["safer"]) == ("One.\nTwo.", "Ask.\nWait.")


@pytest.mark.parametrize(
    ("typed", "stopped", "passes"),
    [
        ({"kind": "path", "pattern": "db/", "access": ["write"]}, "tee db/a/b.sql", "cat db/a"),
        ({"kind": "path", "pattern": '"$HOME/a b"', "access": ["read"]}, "Read: ~/a b", "cat a"),
        ({"kind": "host", "pattern": "https://A.example/x"}, "curl a.example", "curl b.example"),
        ({"kind": "host", "pattern": "b.example, *.corp"}, "psql -h db.corp", "psql corp"),
        ({"kind": "host", "pattern": "!https://a.example"}, "curl b.example", "curl a.example"),
        ({"kind": "tool", "pattern": "websearch"}, "WebSearch: cats", "echo WebSearch"),
        ({"kind": "server", "pattern": "git.hub"}, "mcp__git_hub__merge", "mcp__git_hubs__merge"),
        ({"kind": "operation", "operations": ["teardown"]}, "pulumi destroy", "pulumi up"),
        ({"kind": "content-regex", "pattern": r"eval\("}, "echo 'eval(' > a", "echo 'eval('"),
        (
            {"kind": "content-contains", "pattern": "todo", "in_files": "*.py"},
            "Edit: a.py # TODO",
            "Write: a.md TODO",
        ),
        ({"kind": "prompt-contains", "pattern": "bluebird"}, "Bluebird", "Bash: echo bluebird"),
        ({"unless_runs": "terraform -target"}, "terraform destroy", "terraform destroy -target a"),
    ],
)
def test_each_kind_of_condition_matches_and_comes_back_in_the_form(
    admin, form_at, typed, stopped, passes
):
    admin.post("/rules/new/", TYPED | typed | {"must_match": stopped, "must_pass": passes})
    assert admin.get("/rules/publish/").context["problems"] == []

    url, saved = "/rules/edit/no-teardown/", stored("no-teardown")
    assert saved["examples"] == {"match": [stopped], "pass": [passes]}
    assert form_at(url)["kind"] == (TYPED | typed)["kind"]
    assert admin.post(url, form_at(url)).url == "/rules/"
    assert stored("no-teardown") == saved


def test_a_time_window_is_typed_in_any_zone_and_stored_in_utc(admin):
    window = {"starts": "2027-07-01T09:00", "until": "2027-07-02 18:30", "zone": "europe/berlin"}
    admin.post("/rules/new/", TYPED | window | {"repositories": "git@host.example:acme/shop.git"})
    rule = stored("no-teardown")
    assert (rule["from"], rule["until"]) == ("2027-07-01T07:00:00Z", "2027-07-02T16:30:00Z")
    assert rule["repositories"] == ["host.example/acme/shop"]


@pytest.mark.parametrize("until", ["2027-10-31T01:30:00Z", "9999-12-31T23:59:59Z"])
def test_a_time_that_is_left_alone_stays_exact_even_in_a_repeated_hour(admin, form_at, until):
    admin.post("/rules/new/", TYPED)
    rule, url = stored("no-teardown"), "/rules/edit/no-teardown/"
    drafts.change_rule("no-teardown", rule | {"until": until}, base=rule, actor="test")
    admin.cookies["hookwatch_zone"] = "Europe/Berlin"
    [shown] = re.findall(r'name="until" value="(.+?)"', admin.get(url).text)

    admin.post(url, form_at(url) | {"until": shown, "severity": "low"})

    assert stored("no-teardown") == rule | {"until": until, "severity": "low"}
    assert f"Until: {until[:10]}" in admin.get("/rules/").text


def tried(admin, typed):
    return admin.post("/rules/new/?goal=call", typed, headers={"HX-Request": "true"}).text


def test_the_test_box_gives_the_verdict_and_the_part_that_matched(admin):
    unnamed = TYPED | {"title": "", "reason": "", "must_pass": "terraform -chdir=a destroy"}
    answer = tried(admin, unnamed | {"trial": "echo '<b>' && terraform destroy"})
    assert "&lt;b&gt;&#x27; &amp;&amp; <mark>terraform destroy</mark>" in answer
    assert "blocked" in answer
    assert "Tearing down hosted resources" in answer
    assert "must pass, and matches" in answer
    assert DraftRule.objects.count() == len(lite())


def test_the_test_box_never_looks_at_the_servers_disk(admin, tmp_path):
    (tmp_path / "only-on-the-server").touch()
    answer = tried(admin, TYPED | {"trial": f"cat {tmp_path}/*"})
    assert "Reads" in answer
    assert "only-on-the" not in answer


@pytest.mark.parametrize("trial", ["echo 'open", "mcp__db__query: not json", "Read:", "Agent"])
def test_the_test_box_takes_any_text(admin, trial):
    assert 'class="badge' in tried(admin, TYPED | {"trial": trial})


def test_a_failing_example_is_saved_but_stops_publication(admin, form_at):
    admin.post("/rules/new/", TYPED | {"must_match": "tofu destroy"})
    refused = admin.post("/rules/publish/", form_at("/rules/publish/"))
    assert "“tofu destroy” must match, and does not" in refused.text
    assert PublishedPolicy.objects.count() == 1


def test_a_deletion_shows_in_the_draft_and_can_be_discarded(admin):
    rule = drafts.add_rule(PROMPT_RULE, actor="test")
    publishing.publish_draft(note="", actor="test")
    admin.post(f"/rules/delete/{rule.slug}/")
    listed = admin.get("/rules/")
    assert "deleted in draft" in listed.text
    assert f"<h3>{PROMPT_RULE['title']} " in admin.get("/rules/publish/").text

    admin.post("/rules/discard/", {"seen": listed.context["seen"]})
    assert drafts.draft_policy()["rules"] == PublishedPolicy.objects.latest().read()["rules"]
