"""What an admin does with forwarders and tokens. No secret of theirs reaches the trail."""

from django.utils import timezone

from dashboard.devices.tokens import new_token
from dashboard.forwarding.models import Forwarder, ReadToken
from dashboard.trail import log

SETTINGS = ("name", "address", "sealed", "authority", "index", "longest")


def save_forwarder(forwarder: Forwarder, *, with_history: bool = False, actor: str) -> None:
    with log.writing() as head:
        forwarder.ready_at, forwarder.failures, forwarder.error = timezone.now(), 0, ""
        if forwarder.pk:
            forwarder.save(update_fields=[*SETTINGS, "ready_at", "failures", "error"])
        else:
            forwarder.cursor = head.first if with_history else head.size
            forwarder.save()
        log.log_change(
            "forwarder.saved", actor=actor, name=forwarder.name, address=forwarder.address
        )


def remove_forwarder(forwarder: Forwarder, *, actor: str) -> None:
    with log.writing():
        log.log_change("forwarder.removed", actor=actor, name=forwarder.name)
        forwarder.delete()


def issue_token(name: str, *, actor: str) -> str:
    token, hashed = new_token("hwr")
    with log.writing():
        ReadToken.objects.create(name=name, token_hash=hashed, made_by=actor)
        log.log_change("token.created", actor=actor, name=name)
    return token


def revoke_token(token: ReadToken, *, actor: str) -> None:
    with log.writing():
        log.log_change("token.revoked", actor=actor, name=token.name)
        token.delete()
