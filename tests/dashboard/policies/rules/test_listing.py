import pytest

from dashboard.policies.rules import drafts
from tests.support.samples import rule


@pytest.fixture
def found(sign_in):
    clause = {"effect": "run", "program": ["zebra"]}
    for title, more in {
        "Running": {"examples": {"match": ["zebra --stripes"], "pass": []}},
        "Past": {"until": "2001-01-01T00:00:00Z"},
        "Future": {"from": "2999-01-01T00:00:00Z"},
        "Disabled": {"enabled": False},
    }.items():
        drafts.add_rule(rule("a", clause) | {"title": title, **more}, actor="test")
    client = sign_in("auditor")

    def found(**query):
        groups = client.get("/rules/", query).context["groups"].values()
        return {row.rule["id"]: row.state for rows in groups for row in rows}

    return found


def test_a_rule_is_shown_as_on_only_inside_its_time_window(found):
    states = {"running": "on", "past": "ended", "future": "scheduled", "disabled": "off"}
    assert found(q="zebra") == found(show="changed") == states


def test_the_search_needs_every_word_and_ignores_case(found):
    assert list(found(q=" STRIPES  running")) == list(found(q="zebra", show="on")) == ["running"]
    assert list(found(q="zebra", show="off")) == ["past", "future", "disabled"]
    assert "force-push" in found(q="force-push")
    assert found(q="zebra force-push") == {}
    assert found(show="nonsense") == found(q="\0") == found()
