"""Take in what a device says of itself. One that is a release older says less, and a newer more."""

import time
from datetime import timedelta
from typing import Any

from django import forms
from django.utils import timezone

from collector.protocol import MAX_INVENTORY
from dashboard.core.untrusted import mapping, mappings, storable, text, texts
from dashboard.devices.enrolment import RETIRED, revoke_device
from dashboard.devices.models import Device, Item
from dashboard.devices.tokens import log_device
from dashboard.trail import log
from dashboard.trail.typed import cleaned

Json = dict[str, Any]

MOST_FAULTS = 20
OLDEST_CHECK_SECONDS = 10 * 365 * 86400
_SWITCHES = ("private_ca", "redis", "managed", "timer")
_FREE_TEXT = ("faults", "unverified", "problem", "behind")
_ITEM = {"kind": 8, "name": 200, "detail": 300}


class ReportForm(forms.Form):
    policy = forms.IntegerField(min_value=0, max_value=2**31 - 1)
    allows_commands = forms.BooleanField(required=False)
    uninstalled = forms.BooleanField(required=False)
    spool = forms.IntegerField(required=False, min_value=0, max_value=2**31 - 1)
    time = forms.FloatField(required=False, min_value=0, max_value=1e12)
    python = forms.CharField(max_length=4096)
    state = forms.CharField(max_length=4096)
    key = forms.CharField(max_length=100)

    def __init__(self, sent: Json) -> None:
        self.sent, where = sent, mapping(sent, "installation")
        self.received_at = time.time()  # Before any wait for the trail's lock.
        plain = {
            name: value for name, value in sent.items() if isinstance(value, int | float | str)
        }
        super().__init__(plain | {name: text(where, name) for name in ("python", "state", "key")})

    @property
    def standing(self) -> Json:
        """The device's fields, for as much as it has said."""
        sent, valid = self.sent, self.cleaned_data
        fields: Json = {
            "policy_version": valid["policy"],
            "installation": {name: valid[name] for name in ("python", "state", "key")},
            "behind": text(sent, "behind")[:1000],
            "faults": _sentences(sent, "faults"),
            "spool": valid["spool"],
            "skew": valid["time"] and valid["time"] - self.received_at,
        }
        fields |= self._check(has_faults=bool(fields["faults"]))
        if sent.get("problem", "") is not None:
            fields["problem"] = text(sent, "problem")[:1000]
        for name, length in {
            "host": 100,
            "system": 100,
            "version": 40,
            "client_version": 40,
        }.items():
            if said := text(sent, name)[:length]:
                fields[name] = said
        return fields

    def _check(self, *, has_faults: bool) -> Json:
        """Its last check counts only with an age, which the first release does not give."""
        check = mapping(self.sent, "check")
        age, doubts = check.get("age"), _sentences(check, "unverified")
        if not isinstance(age, int | float) or not 0 <= age <= OLDEST_CHECK_SECONDS:
            return {"checked_at": None, "unverified": []}
        checked_at = timezone.now() - timedelta(seconds=age)
        passed = {} if has_faults or doubts else {"verified_at": checked_at}
        return {"checked_at": checked_at, "unverified": doubts, **passed}

    @property
    def setup(self) -> Json:
        sent = mapping(self.sent, "setup")
        chosen = {"proxy": text(sent, "proxy")[:200]} | {
            each: sent.get(each) is True for each in _SWITCHES
        }
        return {name: value for name, value in chosen.items() if value}


def _sentences(sent: Json, name: str) -> list[str]:
    return [storable(each)[:1000] for each in texts(sent, name)[:MOST_FAULTS]]


def note_report(device: Device, report: ReportForm) -> None:
    own, now, actor = Device.objects.filter(pk=device.pk), timezone.now(), device.person.email
    allows_commands = report.cleaned_data["allows_commands"]
    with log.writing():
        standing = report.standing
        standing |= cleaned({name: standing[name] for name in _FREE_TEXT if name in standing})
        own.update(seen_at=now, allows_commands=allows_commands, setup=report.setup, **standing)
        if allows_commands != device.allows_commands:
            log_device(
                f"device.commands_{'allowed' if allows_commands else 'refused'}", device, actor
            )
        if report.setup != device.setup:
            log_device("device.set_up", device, actor, before=device.setup, after=report.setup)
        if isinstance(report.sent.get("inventory"), list):
            _note_inventory(device, cleaned(mappings(report.sent, "inventory")[:MAX_INVENTORY]))
        if report.cleaned_data["uninstalled"]:
            own.update(uninstalled_at=now)
            if device.retires_after:
                revoke_device(device, actor=log.SERVER, reason=RETIRED)


def _note_inventory(device: Device, listed: list[Json]) -> None:
    sources = {
        tuple(text(each, name)[:length] for name, length in _ITEM.items()): text(each, "source")[
            :1000
        ]
        for each in listed
        if each.get("kind") in ("hook", "server")
    }
    known = {(item.kind, item.name, item.detail): item for item in device.items.all()}
    present = [item.pk for key, item in known.items() if key in sources]
    if any((key in sources) == bool(item.gone_at) for key, item in known.items()):
        device.items.filter(pk__in=present).update(gone_at=None)
        device.items.filter(gone_at=None).exclude(pk__in=present).update(gone_at=timezone.now())
    new = [
        dict(zip(_ITEM, key, strict=True), source=sources[key])
        for key in sources
        if key not in known
    ]
    if new := new[: max(10 * MAX_INVENTORY - len(known), 0)]:
        Item.objects.bulk_create(Item(device=device, **each) for each in new)
        named = [f"{each['kind']} {each['name']}" for each in new[:100]]
        log_device("device.inventory_grew", device, device.person.email, items=named)
