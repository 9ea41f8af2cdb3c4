"""The policy for devices of the first release, which drop any rule that they cannot read."""

import json
from typing import Any

from collector.policy.checks import passes
from collector.policy.compatibility import NOTHING, Understood, understood
from collector.policy.first_release import FORMAT
from collector.policy.rules import DESCRIPTIVE
from collector.protocol import is_older
from dashboard.devices.models import Device
from dashboard.rules.models import Policy

Json = dict[str, Any]

_STRICTEST = {"v": 1, "on_failure": "block"}


def is_run_by(device: Device) -> bool:
    return is_older(device.version, "0.2.0")


def adapted(policy: Json, latest: Policy | None) -> Understood:
    """What they enforce if `policy` is published after `latest`."""
    # They refuse a whole policy for one of these, and would then never get another rule.
    settings = {
        name: value
        for name, value in _STRICTEST.items()
        if not passes(FORMAT.settings.checks[name], policy[name])
    }
    # They lose nothing without a description, so that is not counted against them.
    needless = DESCRIPTIVE - FORMAT.rule.checks.keys()
    rules = [{key: rule[key] for key in rule if key not in needless} for rule in policy["rules"]]
    return understood(policy | settings | {"rules": rules}, _enforced(latest), FORMAT)


def _enforced(published: Policy | None) -> Understood:
    if published is None:
        return NOTHING
    if not published.fallback:
        return Understood(published.read(), [], [])
    return Understood(json.loads(published.fallback), **published.fallback_notes)
