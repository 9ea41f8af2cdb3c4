"""What the author and the second admin are told about a proposal."""

import time

import pytest

from dashboard.policies.rules.models import Proposal, PublishedPolicy

FREEZE = "/rules/freeze/"


def test_the_author_is_told_who_declined_it_and_why(admin, second, submit):
    proposal = submit(FREEZE, until="2999-01-01 10:00").url
    second.post(proposal, {"decline": "", "note": "Not <before> Monday"})

    page = admin.get("/rules/").text
    assert "The policy that you proposed was declined by second" in page
    assert "Reason: Not &lt;before&gt; Monday" in page

    submit(FREEZE, until="2999-01-02 10:00")
    assert "Monday" not in admin.get("/rules/").text


@pytest.mark.parametrize(("answer", "verb"), [("approve", "approved"), ("decline", "declined")])
def test_a_withdrawal_that_comes_too_late_says_what_happened(admin, second, submit, answer, verb):
    proposal = submit(FREEZE, until="2999-01-01 10:00").url
    second.post(proposal, {answer: ""})

    page = admin.post(proposal, {"decline": ""}, follow=True).text

    assert f"The latest one was {verb} by second." in page


def test_a_freeze_that_ran_out_while_it_waited_is_not_approved(second, submit, monkeypatch):
    proposal = submit(FREEZE, until="2999-01-01 10:00").url
    later = time.strptime("2999-01-02", "%Y-%m-%d")
    monkeypatch.setattr("time.gmtime", lambda *_: later)

    assert "Approve and publish" not in second.get(proposal).text
    assert "end time passed while" in second.post(proposal, {"approve": ""}, follow=True).text
    assert (PublishedPolicy.objects.count(), Proposal.objects.count()) == (2, 1)


def test_a_proposed_rollback_says_what_it_leaves_as_it_is(admin, second, submit):
    admin.post("/rules/profile/", {"profile": "full"})
    second.post(submit("/rules/publish/").url, {"approve": ""})

    page = admin.post("/rules/policies/1/roll-back/", follow=True).text

    assert "approves it. Approval by a second admin is still required." in page
