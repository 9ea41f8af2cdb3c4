"""A policy goes to every device and into evidence packs, so a secret gets in only by choice."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from dashboard.policies.rules import drafts
from dashboard.policies.rules.models import PublishedPolicy
from tests.support.device import fake_secret
from tests.support.samples import hook_rule, rule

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


def file_with(secret, kind):
    if kind == "settings":
        hook = {"type": "prompt", "prompt": f"Is {secret} in $ARGUMENTS?", "timeout": 30}
        return json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}).encode()
    policy = drafts.draft_policy()
    value = secret.removeprefix("ghp_")  # Only what stands beside it says that it is a secret.
    added = {
        "policy": rule("leaked", {"effect": "command", "contains": secret}),
        "header": hook_rule(type="http", url="https://a.example", headers={"X-API-Key": value}),
        "argument": hook_rule(type="command", command="audit", args=["--token", value]),
    }[kind]
    policy["rules"].append(added | {"enabled": kind == "policy"})
    return json.dumps(policy).encode()


@pytest.mark.parametrize("kind", ["policy", "settings", "header", "argument"])
def test_an_uploaded_secret_is_saved_only_when_the_admin_says_to_keep_it(admin, kind):
    secret, telltale = fake_secret()

    def upload(**more):
        file = SimpleUploadedFile("a.json", file_with(secret, kind))
        return admin.post("/rules/import/", {"file": file, **more}).text

    assert 'name="keeps_secrets"' not in admin.get("/rules/import/").text
    page = upload()
    assert "holds what looks like a secret" in page
    assert 'name="keeps_secrets"' in page
    assert telltale not in page
    assert not is_in_draft(telltale)

    upload(keeps_secrets="on")
    assert is_in_draft(telltale)


def test_the_command_asks_about_a_secret_only_until_it_is_kept(trail, tmp_path):
    secret, telltale = fake_secret()
    (file := tmp_path / "a.json").write_bytes(file_with(secret, "policy"))
    publish = ("policy", "import", str(file), "--publish")

    with pytest.raises(CommandError, match=r'"when" of the rule leaked, holds .* --keep-secrets'):
        call_command(*publish)
    assert telltale not in PublishedPolicy.objects.latest().document

    call_command(*publish, "--keep-secrets")
    call_command(*publish)
    assert telltale in PublishedPolicy.objects.latest().document


def test_a_secret_in_a_hooks_status_message_does_not_become_its_name(admin):
    secret, telltale = fake_secret()
    hook = {"type": "command", "command": "true", "statusMessage": secret}
    file = json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}).encode()

    page = admin.post("/rules/import/", {"file": SimpleUploadedFile("a.json", file)}).text

    assert "into the draft</h2>" in page
    assert telltale.lower() not in (page + json.dumps(drafts.draft_policy())).lower()


def test_the_reason_for_a_freeze_is_redacted(admin, form_at):
    why = {"until": "2999-01-01T00:00", "why": f"{fake_secret()[0]} leaked"}
    admin.post("/rules/freeze/", form_at("/rules/freeze/") | why)
    assert "[redacted:github-token] leaked" in PublishedPolicy.objects.latest().document
