"""Asking for an exception, and answering."""

from datetime import datetime

from django.db.models import QuerySet
from django.db.models.lookups import Exact
from django.utils import timezone

from collector.policy.match import SELF_PROTECTION
from dashboard.accounts.models import User
from dashboard.alerts.concerns import what
from dashboard.alerts.models import Destination, Message
from dashboard.devices.models import Device
from dashboard.devices.news import tell
from dashboard.grants.models import REQUEST_LIFE, ExceptionRequest
from dashboard.trail import log
from dashboard.trail.events import Event, text
from dashboard.trail.lookups import Unindexed
from dashboard.trail.models import Action, Entry, Severity, Verdict

State, Scope = ExceptionRequest.State, ExceptionRequest.Scope

MOST_WAITING = 20


class Refused(Exception):
    pass


def ask(device: Device, reference: str, reason: str) -> ExceptionRequest:
    with log.writing():
        action, event = _refusal(device, reference)
        stopping = (each for each in event.matches if each.get("action") in ("block", "ask"))
        rules = [rule for each in stopping if (rule := each.get("rule")) in event.rules]
        if set(rules) & set(SELF_PROTECTION):
            raise Refused("The rules that protect the hooks and Hookwatch take no exceptions.")
        call = text(event.decision, "call")[:64]
        if not rules and not call:
            raise Refused("That refusal names neither a rule nor a call that could be allowed.")
        waiting = ExceptionRequest.waiting().filter(device=device)
        if earlier := waiting.filter(action=action.key).first():
            return earlier
        if waiting.count() >= MOST_WAITING:
            raise Refused(f"This device already has {MOST_WAITING} requests waiting.")
        request = ExceptionRequest.objects.create(
            device=device,
            action=action.key,
            reference=reference,
            about=what(action)[:300],
            reason=reason,
            rules=rules,
            is_unchecked=not rules or bool(unchecked_because(event)),
            call=call,
            project=action.project_name,
            until=timezone.now() + REQUEST_LIFE,
        )
        _announce(request)
        _record("exception.requested", request, device.person.email, reason=reason)
    return request


def grant(key: str, scope: str, until: datetime, note: str, *, user: User) -> None:
    with log.writing():
        request = _waiting(key)
        if user.is_person(request.device.person.email):
            raise Refused("No one approves their own request.")
        request.scope, request.until = scope, until
        _answer(request, State.GRANTED, note, user)


def decline(key: str, note: str, *, user: User) -> None:
    with log.writing():
        _answer(_waiting(key), State.DECLINED, note, user)


def revoke(key: str, *, user: User) -> None:
    with log.writing():
        if not (request := ExceptionRequest.in_force().filter(key=key).first()):
            raise Refused("That exception is no longer in force.")
        request.state, request.revoked_by = State.REVOKED, user.username
        request.save()
        _record("exception.revoked", request, user.username)


def unchecked_because(event: Event) -> str:
    return text(event.decision, "cause") or text(event.decision, "partly")


def _refusal(device: Device, reference: str) -> tuple[Action, Event]:
    stopped = Action.objects.filter(
        Exact(Unindexed("reference"), reference),
        person=device.person.email,
        verdict__in=(Verdict.BLOCKED, Verdict.ASKED),
    )
    for action in stopped.order_by("-happened_at"):
        entry = Entry.objects.get(seq=action.judged_seq or 0)
        if entry.read_header().device == device.id.hex:
            return action, Event(entry.read_body())
    raise Refused(
        f"No refusal on this device has the reference {reference}. Check it in Claude's answer."
    )


def _waiting(key: str) -> ExceptionRequest:
    if request := ExceptionRequest.waiting().filter(key=key).first():
        return request
    raise Refused("That request has been answered meanwhile, or has lapsed.")


def _answer(request: ExceptionRequest, state: str, note: str, user: User) -> None:
    request.state, request.note = state, note
    request.answered_by, request.answered_at = user.username, timezone.now()
    request.save()
    terms = {
        "scope": request.scope,
        "until": request.until.isoformat(timespec="seconds"),
        "project": request.project,
    }
    _record(
        f"exception.{state}", request, user.username, note=note, **(terms if request.scope else {})
    )


def _record(kind: str, request: ExceptionRequest, actor: str, **facts: str) -> None:
    """In the trail, and to every device that it concerns."""
    device = request.device
    body = {
        "actor": actor,
        "person": device.person.email,
        "exception": request.key,
        "reference": request.reference,
        **facts,
    }
    log.append(
        [
            log.Record(
                kind, body, device.person_id.hex, device.id.hex, [request.action], request.rules
            )
        ]
    )
    tell(_concerned(request))


def _concerned(request: ExceptionRequest) -> QuerySet[Device]:
    if request.scope == Scope.PROJECT:
        return Device.objects.filter(revoked_at=None)
    return Device.objects.filter(person=request.device.person_id)


def _announce(request: ExceptionRequest) -> None:
    Message.objects.bulk_create(
        Message(
            destination=destination,
            title=f"{request.device.person} asks for an exception",
            text=f"{request.about}\nReason: {request.reason}",
            path=request.get_absolute_url(),
            expires_at=request.until,
        )
        for destination in Destination.objects.filter(alerts_from=Severity.LOW)
    )
