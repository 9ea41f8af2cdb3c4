"""Inviting, enrolling and revoking. Tokens are long and random, so a plain hash protects them."""

import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone

from dashboard.devices.models import Device, Invitation, Person
from dashboard.trail import log

INVITATION_LIFE = timedelta(days=7)


class BadInvitation(Exception):
    pass


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def find_device(token: str) -> Device | None:
    return Device.objects.select_related("person").filter(token_hash=token_hash(token)).first()


def invite_person(email: str, *, actor: str, team: str = "") -> tuple[Invitation, str]:
    """An invitation, and its token, which is never shown again."""
    token = f"hwi_{secrets.token_urlsafe(32)}"
    with log.writing():
        person, _ = Person.objects.get_or_create(email=email.lower())
        if team:
            set_team(person, team, actor=actor)
        invitation = person.invitations.create(
            token_hash=token_hash(token), expires_at=timezone.now() + INVITATION_LIFE
        )
        log.log_change("person.invited", actor=actor, subject=person.id.hex, person=person.email)
    return invitation, token


def teams() -> list[str]:
    named = Person.objects.exclude(team="").order_by("team")
    return list(named.values_list("team", flat=True).distinct())


def set_team(person: Person, team: str, *, actor: str) -> None:
    """A team that exists keeps its spelling."""
    with log.writing():
        team = " ".join(team.split())
        team = next((known for known in teams() if known.casefold() == team.casefold()), team)
        if team != person.team:
            facts = {"person": person.email, "before": person.team, "after": team}
            log.log_change("person.moved", actor=actor, subject=person.id.hex, **facts)
            person.team = team
            person.save(update_fields=["team"])


def enroll_device(invited: str, facts: dict[str, str], earlier_token: str) -> tuple[Device, str]:
    """Spend an invitation. A machine that shows its earlier token stays the same device."""
    with log.writing():
        device = find_device(earlier_token)
        invitation = Invitation.objects.filter(token_hash=token_hash(invited)).first()
        if invitation is None:
            raise BadInvitation("This server did not issue that token. Check that it is whole.")
        if invitation.device:
            if invitation.device == device and not invitation.device.revoked_at:
                return invitation.device, earlier_token
            raise BadInvitation("That token has already been used. Ask an admin for another.")
        if invitation.expires_at < timezone.now():
            raise BadInvitation("That token has expired. Ask an admin for another.")

        if device and device.person != invitation.person:
            revoke_device(device, actor=invitation.person.email)
            device = None
        token = f"hwd_{secrets.token_urlsafe(32)}"
        fields = {**facts, "token_hash": token_hash(token), "revoked_at": None}
        invitation.device, _ = invitation.person.devices.update_or_create(
            token_hash=device.token_hash if device else fields["token_hash"], defaults=fields
        )
        invitation.save()
        _log("device.enrolled", invitation.device, invitation.person.email, **facts)
        return invitation.device, token


def note_report(
    device: Device, *, policy: int, allows_commands: bool, problem: str, **installation: str
) -> None:
    devices = Device.objects.filter(pk=device.pk)
    devices.update(
        seen_at=timezone.now(), policy_version=policy, problem=problem, installation=installation
    )
    if allows_commands != device.allows_commands:
        with log.writing():
            devices.update(allows_commands=allows_commands)
            kind = "device.commands_allowed" if allows_commands else "device.commands_refused"
            _log(kind, device, device.person.email, name=device.name)


def revoke_device(device: Device, *, actor: str) -> None:
    with log.writing():
        if Device.objects.filter(pk=device.pk, revoked_at=None).update(revoked_at=timezone.now()):
            _log("device.revoked", device, actor, name=device.name)


def _log(kind: str, device: Device, actor: str, **facts: str) -> None:
    person = device.person
    log.log_change(
        kind, actor=actor, subject=person.id.hex, device=device.id.hex, person=person.email, **facts
    )
