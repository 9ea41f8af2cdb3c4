"""Entries as OCSF 1.8.0 events, one for each. docs/exports.md has the mapping."""

import json
import re

from collector import __version__, agents
from collector.model import Json
from dashboard.activity.events import Event, summary_of, tool_of
from dashboard.core.untrusted import mapping, storable, text
from dashboard.trail.models import DEVICE_KINDS, Checkpoint, milliseconds_of
from dashboard.trail.reading import Stored

BASE, FINDING, AUTHENTICATION, ENTITY, API = 0, 2004, 3002, 3004, 6003
OTHER, INFORMATIONAL = 99, 1

_PRODUCT = {"name": "Hookwatch", "vendor_name": "Hookwatch", "version": __version__}
_SEVERITIES = {"low": 2, "medium": 3, "high": 4, "critical": 5}
_CONTROLS = {"allowed": (1, 1), "blocked": (2, 2), "flagged": (3, 15), "asked": (OTHER, 23)}
_STATUSES = {"after-tool": 1, "tool-failed": 2, "permission-denied": 2}
_API_ACTIVITIES = {"create": 1, "read": 2, "update": 3}
_SIGN_INS = {"user.signed_in": (1, 1), "user.sign_in_failed": (1, 2), "user.signed_out": (2, 1)}
_ALERTS = {"alert.raised": 1, "alert.escalated": 2, "alert.triaged": 2}
_VERBS = {
    **dict.fromkeys(("added", "created", "published", "proposed", "requested", "placed"), 1),
    **dict.fromkeys(("searched", "viewed", "pulled", "downloaded"), 2),
    **dict.fromkeys(("changed", "saved", "moved", "replaced", "upgraded", "rotated"), 3),
    **dict.fromkeys(("deleted", "removed", "erased", "pruned"), 4),
    "enrolled": 6,
    "granted": 8,
    "revoked": 9,
}
_NAMED_BY = ("user", "name", "exception", "version", "path", "person", "invitation", "export")
_EMAIL = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+", re.ASCII)


def encode(record: Json) -> bytes:
    return json.dumps(record, separators=(",", ":")).encode()


def lines(chunk: list[Stored]) -> list[bytes]:
    return [encode(of_entry(entry)) + b"\n" for entry in chunk]


def of_entry(entry: Stored) -> Json:
    """An OCSF event's keys depend on its class, and are the schema's, so it stays plain JSON."""
    header, body = entry.read_header(), entry.read_body()
    metadata = {"uid": header["body"], "sequence": entry.seq, "event_code": entry.kind}
    if entry.erased_by is not None:
        message = f"Erased by entry {entry.erased_by}"
        record = _event(BASE, OTHER, "Erased") | {"message": message, "severity_id": INFORMATIONAL}
    elif entry.kind in DEVICE_KINDS:
        event = Event(body)
        record = _activity(header, event) | {"time": event.timing(entry.at).happened_at}
        if event.time and milliseconds_of(event.time) != record["time"]:
            metadata["original_time"] = event.time.isoformat(timespec="milliseconds")
    elif entry.kind in _SIGN_INS:
        record = _authentication(entry.kind, body)
    elif entry.kind in _ALERTS:
        record = _finding(entry.kind, body)
    else:
        record = _change(entry.kind, body)
    if header["action"]:
        metadata["correlation_uid"] = header["action"][0]
    if "action_id" in record:
        metadata["profiles"] = ["security_control"]
    original = mapping(body, "restates")
    return {
        "time": original.get("at", entry.at),
        "severity_id": _SEVERITIES.get(header["severity"], 1),
        **record,
        "metadata": _metadata(entry.at) | metadata,
        "unmapped": {"header": header, "salt": entry.salt.hex()}
        | ({"restates": original} if original else {}),
        **({"raw_data": entry.body.decode()} if entry.body else {}),
    }


def of_checkpoint(checkpoint: Checkpoint) -> Json:
    """A SIEM keeps these outside the server, so it can show that history was not rewritten."""
    at, name = milliseconds_of(checkpoint.signed_at), f"checkpoint {checkpoint.size}"
    return {
        **_event(ENTITY, 1),
        "time": at,
        "severity_id": 1,
        "entity": {"type": "checkpoint", "name": name, "data": checkpoint.note},
        "metadata": _metadata(at) | {"event_code": "checkpoint"},
    }


def _metadata(at: int) -> Json:
    return {"version": "1.8.0", "product": _PRODUCT, "logged_time": at}


def _event(kind: int, activity: int, name: str = "") -> Json:
    ids = {"class_uid": kind, "category_uid": kind // 1000, "type_uid": kind * 100 + activity}
    return ids | {"activity_id": activity} | ({"activity_name": name} if activity == OTHER else {})


def _activity(header: Json, event: Event) -> Json:
    call, person = event.call, event.person
    operation = tool_of(call) or event.name or event.kind
    activity = _API_ACTIVITIES.get(agents.outcomes(call["agent"]).VERBS.get(operation, ""), OTHER)
    user = {"uid": header["subject"], "name": person}
    record = _event(API, activity, operation) | {
        "message": " ".join(filter(None, (event.name or event.kind, header["verdict"]))),
        "api": {"operation": operation},
        "actor": {
            "app_name": agents.profile(call["agent"]).PRODUCT_NAME,
            "user": user | ({"email_addr": person} if _EMAIL.fullmatch(person) else {}),
            **({"session": {"uid": storable(call["session"])}} if call["session"] else {}),
        },
        "src_endpoint": {"uid": header["device"], "name": event.device},
        "resources": [
            {"type": tool_of(each), "name": summary}
            for each in call.get("batch") or [call]
            if (summary := summary_of(each))
        ],
    }
    if status := 2 if header["verdict"] == "blocked" else _STATUSES.get(event.phase):
        record["status_id"] = status
    if header["verdict"]:
        record["action_id"], record["disposition_id"] = _CONTROLS[header["verdict"]]
        if record["action_id"] == OTHER:
            record["action"] = "Asked"
        record["policy"] = {"name": " ".join(header["rules"]) or "no rule matched"} | (
            {} if event.policy_version is None else {"version": str(event.policy_version)}
        )
    return record


def _authentication(kind: str, body: Json) -> Json:
    activity, status = _SIGN_INS[kind]
    return _event(AUTHENTICATION, activity) | {
        "status_id": status,
        "user": {"name": text(body, "user")},
        "service": {"name": "Hookwatch"},
        **({"src_endpoint": {"ip": address}} if (address := text(body, "address")) else {}),
    }


def _finding(kind: str, body: Json) -> Json:
    status = text(mapping(body, "after"), "status")
    title = text(body, "title") or f"Alert {body['alert']}"
    return _event(FINDING, 3 if status == "resolved" else _ALERTS[kind]) | {
        "severity_id": _SEVERITIES.get(text(body, "severity"), 1),
        "status_id": {"investigating": 2, "resolved": 4}.get(status, 1),
        "finding_info": {"uid": str(body["alert"]), "title": title},
        **({"comment": f"{text(body, 'actor')}: {text(body, 'note')}"} if status else {}),
    }


def _change(kind: str, body: Json) -> Json:
    noun, _, verb = kind.partition(".")
    rule = text(mapping(body, "after") or mapping(body, "before"), "id")
    name = next((str(body[each]) for each in _NAMED_BY if body.get(each)), rule or noun)
    return _event(ENTITY, _VERBS.get(verb.rpartition("_")[2], OTHER), verb) | {
        "message": kind,
        "entity": {"type": noun, "name": name},
        "actor": {"user": {"name": text(body, "actor")}},
    }
