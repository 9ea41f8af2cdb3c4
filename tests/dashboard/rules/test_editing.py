import json

import pytest
from django.core.management import CommandError, call_command

from collector.cli.check import bash_call
from collector.effects.probe import Probe
from collector.hooks.decision import decide
from collector.policy.packs import lite
from dashboard.rules import conditions, drafts
from dashboard.rules.models import Policy, Rule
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


def published_ids():
    return [rule["id"] for rule in Policy.objects.latest().read()["rules"]]


def test_a_new_server_publishes_the_built_in_rules(trail):
    assert Policy.objects.get().read()["rules"] == lite()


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
    assert "It stays as it is" in admin.get("/rules/publish/").text

    admin.post("/rules/new/", TYPED)
    admin.post("/rules/edit/hooks-off/", {**form_at("/rules/edit/hooks-off/"), "enabled": ""})
    review = admin.get("/rules/publish/").context
    assert ("added", '+            "async": true') in review["settings_diff"]
    assert (
        "collect"
        in json.loads(review["settings_json"])["hooks"]["ConfigChange"][0]["hooks"][0]["args"]
    )
    assert list(Rule.objects.values_list("slug", flat=True))[-2:] == [
        "no-teardown",
        "no-teardown-2",
    ]


def test_a_built_in_rule_can_be_tuned_but_not_deleted(admin, form_at):
    url = "/rules/edit/force-push/"
    admin.post(url, form_at(url))
    assert not admin.get("/rules/").context["has_changes"]

    admin.post(url, {**form_at(url), "action": "ask"})
    admin.post("/rules/delete/force-push/")

    shipped = next(rule for rule in lite() if rule["id"] == "force-push")
    assert Rule.objects.get(slug="force-push").definition == {**shipped, "action": "ask"}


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
        ({"pattern": " \n "}, "pattern", "required"),
        ({"title": "a\0b"}, "title", "Null characters"),
    ],
)
def test_a_mistake_is_named_beside_its_field(admin, typed, field, message):
    errors = admin.post("/rules/new/", TYPED | typed).context["form"].errors
    assert list(errors) == [field]
    assert message in errors[field][0]
    assert Rule.objects.count() == len(lite())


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
    clauses = conditions.to_clauses("run", line)
    policy = {"version": 1, "production": [], "rules": [{**PROMPT_RULE, "when": clauses}]}
    here = str(tmp_path)
    assert decide(bash_call(line, here), policy, Probe(here, here))["verdict"] == "blocked"
    assert conditions.to_clauses(*conditions.from_clauses(clauses)) == clauses


def test_a_reason_keeps_its_lines_without_carriage_returns(admin):
    admin.post("/rules/new/", {**TYPED, "reason": "One.\r\nTwo.", "safer": "Ask.\r\nWait."})
    rule = Rule.objects.get(slug="no-teardown").definition
    assert (rule["reason"], rule["safer"]) == ("One.\nTwo.", "Ask.\nWait.")


@pytest.mark.parametrize("kind", conditions.KINDS)
def test_what_was_typed_comes_back_in_the_form(kind):
    clauses = conditions.to_clauses(kind, "\r\n git commit -m 'a b' \r\n\r\nls")
    assert conditions.from_clauses(clauses) == (kind, "git commit -m 'a b'\nls")


def test_two_admins_do_not_overwrite_each_other(admin, form_at):
    url = "/rules/edit/force-push/"
    opened = form_at(url)
    admin.post(url, {**opened, "severity": "low"})

    second = admin.post(url, {**opened, "reason": "My own words."})

    assert "Someone changed this rule" in second.text
    assert "My own words." in second.text
    assert Rule.objects.get(slug="force-push").definition["severity"] == "low"


def test_nothing_is_published_that_the_admin_did_not_see(admin, form_at):
    admin.post("/rules/new/", TYPED)
    reviewed = form_at("/rules/publish/")
    drafts.add_rule(PROMPT_RULE, actor="someone else")

    assert "changed while you read it" in admin.post("/rules/publish/", reviewed, follow=True).text
    assert Policy.objects.count() == 1


def test_a_draft_that_is_no_longer_valid_is_not_published(admin, form_at):
    rule = PROMPT_RULE | {"when": [{"effect": "push", "force": ["lease"]}]}
    Rule.objects.create(slug=rule["id"], definition=rule)

    assert "unknown key" in admin.post("/rules/publish/", form_at("/rules/publish/")).text
    assert Policy.objects.count() == 1


def test_a_deletion_shows_in_the_draft_and_can_be_discarded(admin):
    rule = drafts.add_rule(PROMPT_RULE, actor="test")
    drafts.publish_draft(note="", actor="test")
    admin.post(f"/rules/delete/{rule.slug}/")
    assert "deleted in draft" in admin.get("/rules/").text
    assert f"<h3>{PROMPT_RULE['title']} " in admin.get("/rules/publish/").text

    admin.post("/rules/discard/")
    assert drafts.draft_policy()["rules"] == Policy.objects.latest().read()["rules"]


def test_the_trail_shows_a_policy_that_fails_open(trail):
    drafts.replace_draft({**drafts.draft_policy(), "on_failure": "allow"}, source="", actor="test")
    drafts.publish_draft(note="", actor="test")
    assert Entry.objects.latest("seq").read_body()["on_failure"] == "allow"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_policy_file_goes_out_and_comes_back_unchanged(trail, tmp_path, capsys, encoding):
    call_command("policy", "export")
    file = tmp_path / "policy.json"
    file.write_text(capsys.readouterr().out, encoding=encoding, newline="\r\n")

    call_command("policy", "import", str(file), "--publish")

    second, first = (policy.read() for policy in Policy.objects.all())
    assert second == {**first, "version": 2}


def test_a_policy_file_may_spell_its_choices_in_any_case(trail, tmp_path):
    policy = Policy.objects.latest().read()
    text = json.dumps(policy).replace('"block"', '" Block"').replace('"home"', '"HOME"')
    text = text.replace('["fork-bomb"]', '["Fork-Bomb"]').replace('"chmod"', '"CHMOD"')
    (tmp_path / "policy.json").write_text(text.replace('["close"]', '["Close"]'))

    call_command("policy", "import", str(tmp_path / "policy.json"))

    assert drafts.draft_policy() == {**policy, "version": 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"v": 1,\n}', "not valid JSON.*line 3"),
        ('{"hooks": {}}', "not a Hookwatch policy"),
        ("[]", "must be a JSON object"),
        (" " * 1_100_000, "larger than 1 MiB"),
    ],
    ids=["comma", "settings", "list", "large"],
)
def test_a_bad_policy_file_changes_nothing(trail, tmp_path, text, message):
    (tmp_path / "policy.json").write_text(text)
    with pytest.raises(CommandError, match=message):
        call_command("policy", "import", str(tmp_path / "policy.json"), "--publish")
    assert drafts.draft_policy()["rules"] == lite()
