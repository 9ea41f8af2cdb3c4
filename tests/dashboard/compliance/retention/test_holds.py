from datetime import datetime

import pytest

from dashboard.activity.models import Action
from dashboard.compliance.retention import erasure_steps, pruning
from dashboard.trail.models import milliseconds_of
from tests.support.fleet import call


def at(moment):
    return milliseconds_of(datetime.fromisoformat(f"2090-11-{moment}Z"))


@pytest.fixture(autouse=True)
def november(laptop, travel, sign_in):
    """A hold for the 13th to the 15th, and a laptop that was offline until the 19th."""
    travel("2090-11-19")
    laptop.store(
        call("too-early", time=at("12 23:59")),
        call("came-late", time=at("14 09:00")),
        call("overnight", time=at("15 23:59")),
        call("overnight later-output", "PostToolUse", id="overnight", time=at("16 00:01")),
        call("too-late", time=at("16 00:00")),
    )
    hold = {"reason": "A matter", "from": "2090-11-13", "to": "2090-11-15"}
    sign_in("admin").post("/retention/holds/", hold)


def test_an_action_in_the_period_is_kept_although_it_arrived_after_it(travel):
    travel("2093-01-01")
    pruning.prune()
    assert Action.objects.earliest("id").summary == "came-late"
    assert not pruning.is_due()


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("text", "is_held"),
    [("too-early", False), ("came-late", True), ("later-output", True), ("too-late", False)],
)
def test_no_part_of_such_an_action_can_be_erased(text, is_held):
    erasure = erasure_steps.ask(None, text, "It has to go", actor="admin")
    erasure_steps.run()
    erasure.refresh_from_db()
    assert erasure.found["held"] == is_held

    erasure_steps.order(erasure, actor="admin")
    erasure_steps.run()
    erasure.refresh_from_db()
    assert (erasure.erased, "legal hold" in erasure.error) == (not is_held, is_held)


def test_the_form_offers_the_viewers_time_zone(sign_in):
    admin = sign_in("admin")
    admin.cookies["hookwatch_zone"] = "Asia/Tokyo"
    assert 'name="zone" value="Asia/Tokyo"' in admin.get("/retention/").text
