"""Which devices enforce a policy, and which will pass over some of its rules."""

from dataclasses import dataclass
from typing import Any

from collector.policy.applicability import is_for_team, needs_consent
from collector.policy.compatibility import first_release
from collector.protocol import is_older
from dashboard.devices.models import Device
from dashboard.policies.rules.differences import by_id, changes
from dashboard.policies.rules.models import PublishedPolicy

Json = dict[str, Any]


@dataclass(frozen=True)
class Coverage:
    total: int
    reasons: dict[Device, str]  # For each that is behind. It is empty if the device has not called.

    @property
    def behind(self) -> list[Device]:
        return list(self.reasons)

    @property
    def enforcing(self) -> int:
        return self.total - len(self.reasons)


@dataclass(frozen=True)
class Consent:
    """A rule that runs only where the developer enrolled with `--allow-commands`."""

    rule: Json
    running: list[Device]
    skipping: list[Device]


@dataclass(frozen=True)
class Shortfall:
    """What the devices of the first release cannot enforce as it is written."""

    devices: list[Device]
    partly: list[str]  # Titles of rules, and settings. They enforce no less of these than before.
    left_out: list[str]
    retained: list[str]  # They go on enforcing these, which the policy no longer has.


def active_devices() -> list[Device]:
    devices = Device.objects.active().select_related("person").defer("installation")
    return list(devices.order_by("person__email", "name"))


def _runs_first_release(device: Device) -> bool:
    return is_older(device.version, first_release.NEXT_RELEASE)


def coverage(version: int) -> Coverage:
    devices, reasons = active_devices(), {}
    notes = PublishedPolicy.objects.values_list("fallback_notes", flat=True).get(version=version)
    for device in devices:
        reason = device.problem or device.behind
        if not reason and notes.get("unknown") and _runs_first_release(device):
            reason = f"Its Hookwatch is too old for: {', '.join(notes['unknown'])}. Upgrade it."
        if reason or device.policy_version != version:
            reasons[device] = reason
    return Coverage(len(devices), reasons)


def shortfall(policy: Json) -> Shortfall | None:
    """If `policy` were published next."""
    devices = list(filter(_runs_first_release, active_devices()))
    if not devices:
        return None
    fallback = first_release.adapt(policy, PublishedPolicy.objects.latest().for_first_release())
    written, enforced = by_id(policy), by_id(fallback.policy)
    left_out = [id for id in fallback.unknown if id in written and id not in enforced]
    partly = [id for id in fallback.unknown if id not in left_out]

    def titles(ids: list[str]) -> list[str]:
        return [(enforced | written).get(id, {}).get("title", id) for id in ids]

    found = Shortfall(devices, titles(partly), titles(left_out), titles(fallback.retained))
    return found if fallback.unknown else None


def consents(before: Json, after: Json) -> list[Consent]:
    """For each such rule that is new or changed."""
    devices, found = active_devices(), []
    for change in changes(before, after).values():
        if (rule := change.after) and rule["enabled"] and needs_consent(rule):
            meant = [device for device in devices if is_for_team(rule, device.person.team)]
            running = [device for device in meant if device.allows_commands]
            found.append(Consent(rule, running, [d for d in meant if not d.allows_commands]))
    return found
