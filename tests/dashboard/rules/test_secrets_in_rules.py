"""A policy goes to every device and into evidence packs, so a secret gets in only by choice."""

import json

import pytest

from dashboard.rules import drafts
from dashboard.rules.models import Policy
from tests.support.device import fake_secret

TYPED = {
    "title": "No teardown",
    "kind": "run",
    "pattern": "terraform destroy",
    "action": "block",
    "severity": "high",
    "reason": "It is shared.",
}


def is_in_draft(text):
    return text in json.dumps(drafts.draft_policy())


@pytest.mark.parametrize("field", ["title", "reason", "pattern", "must_pass"])
def test_a_secret_in_a_rule_is_saved_only_when_the_admin_says_to_keep_it(admin, field):
    secret, telltale = fake_secret()
    typed = TYPED | {field: f"deploy {secret}"}
    assert 'name="keeps_secrets"' not in admin.get("/rules/new/?goal=call").text

    page = admin.post("/rules/new/", typed).text
    assert "looks like a secret" in page
    assert 'name="keeps_secrets"' in page
    assert not is_in_draft(telltale)

    admin.post("/rules/new/", typed | {"keeps_secrets": "on"})
    assert is_in_draft(telltale)


def test_the_reason_for_a_freeze_is_redacted(admin, form_at):
    why = {"until": "2999-01-01T00:00", "why": f"{fake_secret()[0]} leaked"}
    admin.post("/rules/freeze/", form_at("/rules/freeze/") | why)
    assert "[redacted:github-token] leaked" in Policy.objects.latest().document
