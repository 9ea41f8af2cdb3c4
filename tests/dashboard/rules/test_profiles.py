import json

import pytest
from django.core.management import CommandError, call_command
from django.utils.html import escape

from collector.policy.packs import PACKS, PRODUCTION, lite
from dashboard.rules import drafts, preview
from dashboard.rules.models import Draft, Policy, Rule
from tests.support.samples import PROMPT_RULE


def draft_rules(rules):
    drafts.replace_draft({**drafts.draft_policy(), "rules": rules}, source="test", actor="test")


def groups(client):
    found = client.get("/rules/").context["groups"]
    return {name: [rule["id"] for rule, *_ in rows] for name, rows in found.items()}


@pytest.fixture
def namesake(trail):
    """An admin's rule, published before a built-in one with its id was shipped."""
    earlier = [rule for rule in lite() if rule["id"] != "teardown"]
    own = PROMPT_RULE | {"id": "teardown"}
    draft_rules([*earlier, own])
    Draft.objects.update(built_in=[rule["id"] for rule in earlier])
    drafts.publish_draft(note="", actor="test")
    return own


def test_rules_are_grouped_by_pack_after_the_admins_own(admin):
    assert list(groups(admin)) == list(PACKS)

    rule = drafts.add_rule(PROMPT_RULE, actor="test")

    packs = [(name, [rule["id"] for rule in rules]) for name, rules in PACKS.items()]
    assert list(groups(admin).items()) == [("Your own rules", [rule.slug]), *packs]


def test_each_built_in_rules_page_has_its_tags_and_examples(admin):
    for rule in lite():
        page = admin.get(f"/rules/edit/{rule['id']}/").text
        matching, _, passing = page.partition("Must pass")
        assert all(escape(example) in matching for example in rule["examples"]["match"])
        assert all(escape(example) in passing for example in rule["examples"]["pass"])
        assert all(escape(tag) in page for tag in rule["tags"])


def test_the_review_cuts_long_conditions_unless_they_changed(admin):
    rule = Rule.objects.get(slug="secret-files").definition
    longest = max(preview.conditions(rule), key=len)
    draft_rules([rule | {"action": "ask"}, *(other for other in lite() if other != rule)])
    assert escape(longest) not in admin.get("/rules/publish/").text

    draft_rules([other for other in lite() if other != rule])
    assert escape(longest) in admin.get("/rules/publish/").text


def test_a_profile_resets_built_in_rules_and_keeps_the_admins_own(trail, capsys):
    first, *others = lite()
    draft_rules([PROMPT_RULE, first | {"enabled": False}, *others[1:]])
    with pytest.raises(CommandError, match="The draft has changes"):
        call_command("policy", "use", "lite")

    drafts.publish_draft(note="", actor="test")
    call_command("policy", "use", "lite")

    assert Policy.objects.latest().read()["rules"] == [*lite(), PROMPT_RULE]
    assert f"Now as shipped: {first['id']}." in capsys.readouterr().out


def test_a_rule_stays_the_admins_own_when_its_id_is_shipped(namesake, admin):
    assert groups(admin)["Your own rules"] == ["teardown"]

    admin.post("/rules/delete/teardown/")
    assert not Rule.objects.filter(slug="teardown").exists()


def test_a_profile_renames_such_a_rule_once_and_says_so(namesake, capsys):
    call_command("policy", "use", "lite")
    call_command("policy", "use", "lite")

    assert Policy.objects.latest().read()["rules"] == [*lite(), namesake | {"id": "teardown-2"}]
    assert capsys.readouterr().out.count("Your own rule teardown is now teardown-2") == 1


def test_an_admins_rule_never_takes_a_built_in_rules_id(trail):
    draft_rules([])
    rule = drafts.add_rule({**PROMPT_RULE, "title": "Force push"}, actor="test")
    assert rule.slug == "force-push-2"


def test_a_profile_brings_a_policy_from_before_the_production_list_up_to_date(admin):
    older = Policy.objects.get().read()
    del older["production"]
    Policy.objects.update(document=json.dumps(older))
    assert not admin.get("/rules/").context["has_changes"]

    call_command("policy", "use", "lite")

    assert json.loads(Policy.objects.latest().document)["production"] == list(PRODUCTION)
