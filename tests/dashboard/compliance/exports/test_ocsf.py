import json
from functools import cache
from pathlib import Path

import pytest
from django.core.management import call_command
from jsonschema import Draft202012Validator
from ocsf_json_schema import OcsfJsonSchemaEmbedded, get_ocsf_schema

from dashboard.alerts import triage, watching
from dashboard.alerts.models import Alert
from dashboard.compliance.exports import ocsf
from dashboard.compliance.forwarding import syslog
from dashboard.compliance.retention import erasure_steps
from dashboard.trail import log, signing
from tests.support.fleet import call, event

pytestmark = pytest.mark.django_db(transaction=True)

CLASSES = {
    0: "base_event",
    2004: "detection_finding",
    3002: "authentication",
    3004: "entity_management",
    6003: "api_activity",
}


@cache
def validator(kind, *profiles):
    schema = OcsfJsonSchemaEmbedded(get_ocsf_schema(version="1.8.0"))
    return Draft202012Validator(
        schema.get_class_schema(class_name=CLASSES[kind], profiles=list(profiles))
    )


def faults(record):
    errors = validator(record["class_uid"], *record["metadata"].get("profiles", [])).iter_errors(
        record
    )
    return [f"{each.json_path}: {each.message[:200]}" for each in errors]


def test_every_kind_of_record_is_valid(laptop, client, sign_in, tmp_path):
    payloads = (Path(__file__).parents[3] / "data/payloads.jsonl").read_text().splitlines()
    laptop.store(*(event(json.loads(line)) for line in payloads))
    verdicts = ("allowed", "blocked", "asked", "flagged")
    laptop.store(*(call(each, verdict=each, rule="a-rule") for each in verdicts))
    laptop.store(
        b"not JSON",
        {"tool_name": 5, "hookwatch": {"time": "x"}},
        call("echo leaked-secret"),
        call("x" * 9000),
    )
    watching.review()
    triage.triage(Alert.objects.values_list("pk", flat=True), {"status": "resolved"}, actor="admin")
    client.post("/sign-in/", {"username": "x", "password": "y"})
    sign_in("admin").get("/?q=rm")
    client.post("/sign-out/")
    erasure = erasure_steps.ask(None, "leaked-secret", "Leaked", actor="admin")
    erasure_steps.run()
    erasure_steps.order(erasure, actor="admin")
    erasure_steps.run()

    call_command("export", "--format=ocsf", "--output", tmp_path / "out")
    records = list(map(json.loads, (tmp_path / "out").read_text().splitlines()))

    assert [each["metadata"]["sequence"] for each in records] == list(range(log.size()))
    assert {each["class_uid"] for each in records} == CLASSES.keys()
    records.append(ocsf.of_checkpoint(signing.sign_checkpoint()))
    shortened = [json.loads(syslog.message(each, 2048).split(b" ", 7)[7]) for each in records]
    for record in (*records, *(each for each in shortened if each not in records)):
        assert faults(record) == [], record
        assert record["type_uid"] == 100 * record["class_uid"] + record["activity_id"]
    judged = [each for each in records if each.get("policy", {}).get("name") == "a-rule"]
    assert [(each["action_id"], each["disposition_id"]) for each in judged] == [
        (1, 1),
        (2, 2),
        (99, 23),
        (3, 15),
    ]
    assert judged[1]["actor"]["user"]["email_addr"] == "dev@test.example"
    assert judged[1]["resources"] == [{"type": "Bash", "name": "blocked"}]
    assert faults(judged[1] | {"disposition_id": 1234})
