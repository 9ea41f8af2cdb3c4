"""Each device in one word, with the reasons for it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from collector import __version__
from collector.agents.claude.settings.compiler import OLDEST_CLIENT
from collector.protocol import is_older
from dashboard.alerts.concerns import UNINSTALLED
from dashboard.alerts.models import Alert, Cause
from dashboard.alerts.raising import unresolved
from dashboard.devices.enrolment import RETIRED
from dashboard.devices.models import CHECK_LIFE, SILENCE, Device, DeviceQuerySet
from dashboard.policies.rules.models import PublishedPolicy

NOTABLE_SKEW = 2
FIRST_RELEASE = "0.1.0"  # It has no `hookwatch upgrade`.
REINSTALL = "Run the install command of a new invitation on it, then `hookwatch sync`."
# Gravest first, each with its icon and colour.
WORDS = {
    "tampered": ("blocked", "blocked"),
    "outdated": ("flagged", "asked"),
    "unverified": ("asked", "asked"),
    "silent": ("silent", "muted"),
    "protected": ("allowed", "allowed"),
    "uninstalled": ("close", "muted"),
    "revoked": ("close", "muted"),
}


@dataclass(frozen=True)
class Standing:
    device: Device
    word: str
    reasons: list[str]
    doubts: list[str]  # What is unverified. Only a device without any can be protected.
    assigned: int

    @property
    def unverified_since(self) -> datetime:
        return self.device.verified_at or self.device.enrolled_at

    @property
    def icon(self) -> str:
        return WORDS[self.word][0]

    @property
    def tone(self) -> str:
        return WORDS[self.word][1]

    @property
    def skew(self) -> str:
        if (seconds := self.device.skew) is None:
            return "unknown"
        if abs(seconds) < NOTABLE_SKEW:
            return "in sync"
        amount = f"{abs(seconds):.0f} s" if abs(seconds) < 120 else f"{abs(seconds) / 60:,.0f} min"
        return f"{amount} {'ahead' if seconds > 0 else 'behind'}"


def standings(devices: QuerySet[Device]) -> list[Standing]:
    latest: int = PublishedPolicy.objects.values_list("version", flat=True).latest()
    alerts = defaultdict(list)
    for alert in unresolved().filter(cause=Cause.TAMPERING).only("device_id", "title", "last_at"):
        alerts[alert.device_id].append(alert)
    found = []
    for device in devices.select_related("person").defer("installation"):
        doubts = list(_doubts(device)) if device.is_active else []
        word, reasons = _judge(device, latest, alerts[device.pk], doubts)
        found.append(Standing(device, word, reasons, doubts, latest))
    return sorted(found, key=lambda each: (list(WORDS).index(each.word), each.device.person.email))


def listed() -> DeviceQuerySet:
    return Device.objects.exclude(revoked_for=RETIRED)


class Attention(NamedTuple):
    """The active devices that are not protected."""

    needed: list[Standing]
    away: list[Standing]  # Asleep or offline. They will catch up by themselves.


def needing_attention() -> Attention:
    published = PublishedPolicy.objects.values_list("published_at", flat=True).latest()
    attention = Attention([], [])
    for each in standings(Device.objects.active()):
        if each.word != "protected":
            (attention.away if _is_only_away(each, published) else attention.needed).append(each)
    return attention


def _is_only_away(each: Standing, published: datetime) -> bool:
    """It passed its last check, its timer will run the next, and it has not been heard since."""
    device = each.device
    has_slept_through = device.seen_at < published + timedelta(minutes=1)
    if each.reasons and not (
        each.reasons == [_behind(device, each.assigned)] and has_slept_through
    ):
        return False
    return not each.doubts or bool(
        device.setup.get("timer")
        and device.verified_at
        and device.verified_at == device.checked_at
        and device.seen_at < device.verified_at + CHECK_LIFE
    )


def _judge(
    device: Device, latest: int, alerts: list[Alert], doubts: list[str]
) -> tuple[str, list[str]]:
    if device.revoked_at:
        return "revoked", [device.revoked_for] * bool(device.revoked_for)
    if device.uninstalled_at:
        return "uninstalled", []
    titles = [alert.title for alert in alerts if not _is_reinstalled(device, alert)]
    if device.faults or titles:
        return "tampered", device.faults or titles
    if (silence := timezone.now() - device.seen_at) > SILENCE:
        return "silent", [f"Not heard from for {silence.days} days"]
    if reasons := list(filter(None, _ways_behind(device, latest))):
        return "outdated", reasons
    return "unverified" if doubts else "protected", []


def _is_reinstalled(device: Device, alert: Alert) -> bool:
    """The alert stays open for someone to look into, but it no longer describes the device."""
    checked_at = device.checked_at
    return alert.title == UNINSTALLED and checked_at is not None and checked_at > alert.last_at


def _doubts(device: Device) -> Iterator[str]:
    if not device.checked_at:
        if _is_first_release(device):
            yield "Its Hookwatch is too old to ask whether Claude Code loads the hooks."
        else:
            yield "It has not reported a check of its hooks."
        return
    yield from device.unverified
    # It is in the future if the server's clock was ahead at the time.
    if abs(timezone.now() - device.checked_at) > CHECK_LIFE:
        if device.setup.get("timer"):
            yield "It has reported no recent check of its hooks. It may be asleep or offline."
        else:
            yield "It has no timer, so its hooks are not checked while Claude Code is closed."


def _is_first_release(device: Device) -> bool:
    return device.version == FIRST_RELEASE


def _ways_behind(device: Device, latest: int) -> Iterator[str]:
    yield from (device.problem, device.behind, _behind(device, latest))
    if is_older(device.version, __version__):
        cure = REINSTALL if _is_first_release(device) else "Run `hookwatch upgrade` on it."
        yield f"Hookwatch {device.version} is older than the server's {__version__}. {cure}"
    if is_older(device.client_version, ".".join(map(str, OLDEST_CLIENT))):
        yield f"Claude Code {device.client_version} may run a call when the guard fails"


def _behind(device: Device, latest: int) -> str:
    if device.policy_version == latest:
        return ""
    if not device.policy_version:
        return "It has not received a policy yet"
    return f"It has policy {device.policy_version}, and the latest is {latest}"
