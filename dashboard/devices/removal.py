"""Removing a person ends their access. Their history stays in the trail."""

from typing import NamedTuple

from django.utils import timezone

from dashboard.accounts.models import User
from dashboard.devices.enrolment import revoke_device
from dashboard.devices.invitations import revoke_invitation
from dashboard.devices.models import Device, Invitation, Person
from dashboard.devices.people import person_record
from dashboard.policies.grants import requests
from dashboard.policies.grants.models import ExceptionRequest
from dashboard.trail import log

REASON = "Its owner was removed"


class Removal(NamedTuple):
    """What removing a person affects."""

    devices: list[Device]
    invitations: list[Invitation]
    grants: list[ExceptionRequest]
    requests: list[ExceptionRequest]
    shared_grants: list[ExceptionRequest]  # These cover everyone in a repository, so they stay.


def plan_removal(person: Person) -> Removal:
    granted = ExceptionRequest.in_force().filter(device__person=person)
    return Removal(
        devices=list(person.devices.filter(revoked_at=None)),
        invitations=[each for each in person.invitations.all() if each.is_in_force],
        grants=[each for each in granted if not _covers_others(each)],
        requests=list(ExceptionRequest.waiting().filter(device__person=person)),
        shared_grants=list(filter(_covers_others, granted)),
    )


def _covers_others(grant: ExceptionRequest) -> bool:
    """A grant for a repository that has no remote applies only on the device that asked."""
    is_local = bool(grant.repositories) and not grant.remotes
    return grant.scope == ExceptionRequest.Scope.PROJECT and not is_local


def remove_person(person: Person, *, user: User) -> None:
    actor = user.username
    with log.writing():
        present = Person.objects.filter(pk=person.pk, removed_at=None)
        if not present.update(removed_at=timezone.now()):
            return
        removal = plan_removal(person)
        for grant in removal.grants:
            requests.revoke(grant.key, user=user)
        for request in removal.requests:
            requests.decline(request.key, "The person who asked was removed.", user=user)
        for invitation in removal.invitations:
            revoke_invitation(invitation, actor=actor)
        for device in removal.devices:
            revoke_device(device, actor=actor, reason=REASON)
        record = person_record(
            "person.removed",
            person,
            actor,
            before={"team": person.team},
            devices_revoked=len(removal.devices),
            invitations_revoked=len(removal.invitations),
            exceptions_revoked=len(removal.grants),
            requests_declined=len(removal.requests),
        )
        log.append([record])
