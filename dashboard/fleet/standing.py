"""Each device in one word, with the reasons for it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from collector import __version__
from collector.policy.compiler import OLDEST_CLIENT
from collector.protocol import is_older
from dashboard.alerts.models import Cause
from dashboard.alerts.raising import unresolved
from dashboard.devices.enrolment import RETIRED
from dashboard.devices.models import SILENCE, Device
from dashboard.rules.models import Policy

NOTABLE_SKEW = 2
# Gravest first, each with its icon and colour.
WORDS = {
    "tampered": ("blocked", "blocked"),
    "outdated": ("flagged", "asked"),
    "silent": ("silent", "muted"),
    "protected": ("allowed", "allowed"),
    "revoked": ("close", "muted"),
}


@dataclass(frozen=True)
class Standing:
    device: Device
    word: str
    reasons: list[str]
    assigned: int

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
            return "right"
        amount = f"{abs(seconds):.0f} s" if abs(seconds) < 120 else f"{abs(seconds) / 60:,.0f} min"
        return f"{amount} {'ahead' if seconds > 0 else 'behind'}"


def standings(devices: QuerySet[Device]) -> list[Standing]:
    latest: int = Policy.objects.values_list("version", flat=True).latest()
    alerts = defaultdict(list)
    for person, name, title in (
        unresolved().filter(cause=Cause.TAMPERING).values_list("person", "device", "title")
    ):
        alerts[person, name].append(title)
    found = [
        Standing(device, *_judge(device, latest, alerts[device.person.email, device.name]), latest)
        for device in devices.select_related("person").defer("installation")
    ]
    return sorted(found, key=lambda each: (list(WORDS).index(each.word), each.device.person.email))


def listed() -> QuerySet[Device]:
    return Device.objects.exclude(revoked_for=RETIRED)


def needing_attention() -> list[Standing]:
    """A laptop that has only slept through a publication will catch up by itself."""
    published = Policy.objects.values_list("published_at", flat=True).latest()
    return [
        each
        for each in standings(Device.objects.filter(revoked_at=None))
        if each.word != "protected"
        and not (
            each.reasons == [_behind(each.device, each.assigned)]
            and each.device.seen_at < published + timedelta(minutes=1)
        )
    ]


def _judge(device: Device, latest: int, alerts: list[str]) -> tuple[str, list[str]]:
    if device.revoked_at:
        return "revoked", [device.revoked_for] * bool(device.revoked_for)
    if device.uninstalled_at:
        return "tampered", ["Hookwatch was uninstalled"]
    if device.faults or alerts:
        return "tampered", device.faults or alerts
    if (silence := timezone.now() - device.seen_at) > SILENCE:
        return "silent", [f"Not heard from for {silence.days} days"]
    reasons = list(filter(None, _ways_behind(device, latest)))
    return "outdated" if reasons else "protected", reasons


def _ways_behind(device: Device, latest: int) -> Iterator[str]:
    yield from (device.problem, device.behind, _behind(device, latest))
    if is_older(device.version, __version__):
        yield f"Hookwatch {device.version} is older than the server's {__version__}"
    if is_older(device.client_version, ".".join(map(str, OLDEST_CLIENT))):
        yield f"Claude Code {device.client_version} may run a call when the guard fails"


def _behind(device: Device, latest: int) -> str:
    return f"It has policy {device.policy_version}, not {latest}" * (
        device.policy_version != latest
    )
