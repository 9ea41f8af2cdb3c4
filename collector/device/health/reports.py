"""Tell the server how this device stands."""

import os
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from collector.agents.claude.settings.compiler import compile_hooks
from collector.device import EXPECTED_ERRORS, managed, timer
from collector.device.api import Server
from collector.device.health import checkpoints, history
from collector.device.identity import machine_facts
from collector.device.sending import inbox
from collector.device.sending.outbox import Outbox
from collector.device.state import State
from collector.device.updates import active_policy


def report(state: State, server: Server, problem: str | None = "", **more: Any) -> None:
    """`problem` is what keeps it from running the latest policy. None leaves the last as it is."""
    enrolment, kept = state.enrolment(), history.read(state)
    # By its age, so that a clock that is set wrong cannot make an old check look recent.
    check = {"age": time.time() - kept.checked_at, "unverified": kept.unverified}
    facts = {
        **machine_facts(),
        "policy": active_policy.current_version(state),
        "allows_commands": enrolment.allows_commands,
        "installation": vars(state.installation()),
        "problem": problem,
        "behind": behind(state),
        "faults": list(kept.faults),
        "check": check if kept.checked_at else None,
        "inventory": kept.inventory,
        "client_version": kept.client_version,
        "setup": {
            "proxy": urlsplit(enrolment.proxy).netloc.rpartition("@")[2],
            "private_ca": bool(enrolment.ca_file),
            "redis": bool(enrolment.redis),
            "managed": bool(enrolment.program),
            "timer": timer.is_on(state),
        },
    }
    with suppress(*EXPECTED_ERRORS), closing(Outbox(state)) as outbox:
        facts["spool"] = len(outbox) + len(inbox.waiting(state))
    held = checkpoints.held(state)
    answer = server.report({**facts, **more, "checkpoint": held, "time": time.time()})
    checkpoints.take(state, held, answer)


def behind(state: State) -> str:
    """What part of its policy this device cannot enforce, until someone upgrades it."""
    policy = active_policy.current_policy(state)
    if policy and (unknown := policy.get("device", {}).get("unknown")):
        return (
            f"This Hookwatch is too old for these rules: {', '.join(unknown)}. It enforces what it "
            "understands of them, and no less than before. Run `hookwatch upgrade`."
        )
    if policy and (installed := managed.of(state)):
        wanted, have = (
            compile_hooks(policy, installed.installation(state.root.parents[1])),
            managed.installed_hooks(state),
        )
        if any(group not in have.get(event, []) for event in wanted for group in wanted[event]):
            return "The managed settings are behind the policy. As root, run `hookwatch manage`."
        named = Path(installed.program, "interpreter")
        if named.exists() and not os.access(named.read_text().rstrip("\n"), os.X_OK):
            return (
                "The hooks' Python has gone, or is private to root, so they are slow. "
                "As root, run `hookwatch manage` on a Python that every user can run."
            )
    return ""
