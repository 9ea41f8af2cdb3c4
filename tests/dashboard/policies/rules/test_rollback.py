import pytest
from django.contrib.messages import get_messages

from dashboard.policies.rules import drafts, publishing
from dashboard.policies.rules.models import PublishedPolicy
from tests.support.samples import PROMPT_RULE


def publish(**settings):
    drafts.add_rule(
        PROMPT_RULE | {"title": f"Rule {PublishedPolicy.objects.count() + 1}"}, actor="test"
    )
    return publishing.publish(drafts.draft_policy() | settings, note="", author="test")


def roll_back(client, version, **posted):
    response = client.post(f"/rules/policies/{version}/roll-back/", posted)
    return " ".join(map(str, get_messages(response.wsgi_request)))


@pytest.mark.parametrize(
    ("name", "earlier", "later", "result", "said"),
    [
        ("capture", "outputs", "commands", "commands", "never raises capture"),
        ("capture", "commands", "outputs", "commands", "Capture: from “Commands, paths, URLs, pr"),
        ("on_failure", "allow", "block", "block", "still blocked when the guard fails"),
        ("on_failure", "block", "allow", "block", "from “calls run” to “calls are blocked”"),
        ("production", ["a"], ["b"], ["a"], "Production list: added “a”; removed “b”."),
    ],
)
def test_it_says_what_it_changes_and_never_captures_more_or_fails_open(
    admin, name, earlier, later, result, said
):
    publish(**{name: earlier})
    publish(**{name: later})

    message = roll_back(admin, 2)

    assert (
        PublishedPolicy.objects.get(version=4).read()[name] == drafts.draft_policy()[name] == result
    )
    assert "Removed: “Rule 3”." in message
    assert said in message


def test_it_does_not_undo_a_policy_that_the_admin_has_not_seen(admin):
    publish()
    assert 'name="seen" value="2"' in admin.get("/rules/policies/").text
    publish()
    assert "nothing was rolled back" in roll_back(admin, 1, seen=2)
    assert PublishedPolicy.objects.count() == 3


def test_sent_twice_it_is_done_once(admin):
    publish()
    roll_back(admin, 1, seen=2)
    assert "Policy 3 already has the rules of policy 1" in roll_back(admin, 1, seen=2)
    assert PublishedPolicy.objects.count() == 3


def test_another_admins_edit_of_the_same_rule_stays_in_the_draft(admin, other, submit):
    url = "/rules/edit/force-push/"
    submit(url, unless_branches="bad")
    publish()
    submit(url, other, unless_branches="bad\nwanted")

    roll_back(admin, 1)

    [rule] = (rule for rule in drafts.draft_policy()["rules"] if rule["id"] == "force-push")
    assert (rule["unless"], rule["tuned"]) == ({"branches": ["wanted"]}, ["unless"])


def test_the_review_warns_of_raised_capture(admin, submit):
    submit("/rules/capture/", capture="prompts")
    assert "This raises capture." in admin.get("/rules/publish/").text
