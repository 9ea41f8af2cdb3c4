"""Making, renewing and withdrawing invitations."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from dashboard.devices.models import Invitation, Person
from dashboard.devices.people import set_team
from dashboard.devices.tokens import new_token, token_hash
from dashboard.trail import log

INVITATION_LIFE = timedelta(days=7)
_REFUSALS = {"used": "already been used", "expired": "expired", "revoked": "been revoked"}


class BadInvitation(Exception):
    pass


def invite_person(
    email: str, *, actor: str, team: str = "", life: timedelta = INVITATION_LIFE, **terms: Any
) -> tuple[Invitation, str]:
    """An invitation, and its token. With no `email`, it is for whoever a machine names."""
    token, hashed = new_token("hwi")
    with log.writing():
        person = Person.objects.get_or_create(email=email.lower())[0] if email else None
        if person and team:
            set_team(person, team, actor=actor)
        invitation = Invitation.objects.create(
            person=person, token_hash=hashed, team=team, expires_at=timezone.now() + life, **terms
        )
        _log("person.invited" if person else "invitation.made", invitation, actor)
    return invitation, token


def rotate_invitation(invitation: Invitation, *, actor: str) -> str:
    with log.writing():
        token, invitation.token_hash = new_token("hwi")
        invitation.save(update_fields=["token_hash"])
        _log("invitation.rotated", invitation, actor)
    return token


def revoke_invitation(invitation: Invitation, *, actor: str) -> None:
    with log.writing():
        if Invitation.objects.filter(pk=invitation.pk, revoked_at=None).update(
            revoked_at=timezone.now()
        ):
            _log("invitation.revoked", invitation, actor)


def find_invitation(token: str) -> Invitation:
    if (
        found := Invitation.objects.select_related("person")
        .filter(token_hash=token_hash(token))
        .first()
    ):
        return found
    raise BadInvitation("This server did not issue that token. Check that it is whole.")


def require_open(invitation: Invitation) -> None:
    if refusal := _REFUSALS.get(invitation.state):
        raise BadInvitation(f"That token has {refusal}. Ask an admin for another.")


def _log(kind: str, invitation: Invitation, actor: str) -> None:
    person = invitation.person
    log.log_change(
        kind,
        actor=actor,
        subject=person.id.hex if person else "",
        person=person.email if person else "",
        invitation=invitation.pk,
        expires_at=invitation.expires_at.isoformat(timespec="seconds"),
        **{name: getattr(invitation, name) for name in ("purpose", "domain", "limit")},
    )
