"""Which devices enforce a policy, and which will pass over some of its rules."""

from dataclasses import dataclass
from typing import Any

from collector.policy.scope import is_for_team, needs_consent
from dashboard.devices.models import Device
from dashboard.rules.differences import changes

Json = dict[str, Any]


@dataclass(frozen=True)
class Coverage:
    total: int
    behind: list[Device]

    @property
    def enforcing(self) -> int:
        return self.total - len(self.behind)


@dataclass(frozen=True)
class Consent:
    """A rule that runs only where the developer enrolled with `--allow-commands`."""

    rule: Json
    running: list[Device]
    skipping: list[Device]


def active_devices() -> list[Device]:
    devices = Device.objects.filter(revoked_at=None).select_related("person").defer("installation")
    return list(devices.order_by("person__email", "name"))


def coverage(version: int) -> Coverage:
    devices = active_devices()
    behind = [each for each in devices if each.policy_version != version or each.problem]
    return Coverage(len(devices), behind)


def consents(before: Json, after: Json) -> list[Consent]:
    """For each such rule that is new or changed."""
    devices, found = active_devices(), []
    for change in changes(before, after).values():
        if (rule := change.after) and rule["enabled"] and needs_consent(rule):
            meant = [device for device in devices if is_for_team(rule, device.person.team)]
            running = [device for device in meant if device.allows_commands]
            found.append(Consent(rule, running, [d for d in meant if not d.allows_commands]))
    return found
