"""`hookwatch status`. Each check gives a finding, or raises what is wrong and how to mend it."""

import json
import os
import shutil
import subprocess
from contextlib import closing, suppress
from pathlib import Path

from collector.cli import client, runtime
from collector.cli.check import bash_call, enforced_policy
from collector.cli.install import managed_bytes
from collector.delivery import MENDABLE, DeviceError, in_words, inbox, sender, updates
from collector.delivery.api import Server, ServerError
from collector.delivery.courier import RESERVE_BYTES
from collector.delivery.outbox import Outbox, is_damaged
from collector.delivery.settings_file import SettingsFile
from collector.delivery.state import State
from collector.effects.probe import Probe
from collector.effects.settings import OFF_SWITCHES
from collector.hooks.decision import decide
from collector.hooks.guard import DRY_RUN
from collector.policy import merging
from collector.policy.compiler import TIMEOUT_SECONDS

SYNC = "Run `hookwatch sync`."
TRIAL_COMMANDS = ("cat .env", "ls")
VERDICTS = {"deny": "blocked", "ask": "asked"}


def status(state: State) -> int:
    enrolment = state.enrolment()
    print(f"Enrolled as {enrolment.person} with {enrolment.server}.")
    checks = {
        "Hooks": check_hooks,
        "Guard": check_guard,
        "Server": check_server,
        "Spool": check_spool,
        "Client": check_client,
    }
    healthy = True
    for name, check in checks.items():
        try:
            print(f"  ok       {name:7} {check(state)}")
        except MENDABLE as problem:
            print(f"  PROBLEM  {name:7} {in_words(problem)}")
            healthy = False
    return 0 if healthy else 1


def check_hooks(state: State) -> str:
    paths = state.enrolment().settings_files
    if str(client.user_settings_path()) not in paths:
        raise DeviceError(
            f"Claude Code reads {client.user_settings_path()} here, which is not enrolled. "
            "Run the `hookwatch enroll` command again in this shell."
        )
    policy = enforced_policy(state)
    wanted = updates.wanted_entries(state, policy)
    for path, entries in wanted.items():
        if not merging.holds_ours(SettingsFile(path, state).read_loadable()[1], *entries):
            raise DeviceError(f"Our hooks in {path} are missing or changed. {SYNC}")
    for managed in map(Path, state.enrolment().managed_files):
        if not managed.exists() or managed.read_bytes() != managed_bytes(state):
            cure = "Run `hookwatch install --scope managed`."
            raise DeviceError(f"{managed} is missing, or behind the policy. {cure}")
    _check_off_switches(state)
    finding = f"{len(wanted[paths[0]].hooks)} events, in {', '.join(wanted)}."
    if skipped := policy.get("device", {}).get("skipped"):
        finding += f" Skipped without --allow-commands: {'; '.join(skipped)}."
    return finding


def _check_off_switches(state: State) -> None:
    for variable in OFF_SWITCHES:
        if os.environ.get(variable) == "1":
            raise DeviceError(f"{variable}=1 in this shell turns our hooks off. Unset it.")
    project = Path(".claude").absolute()
    # The first file that has a say wins. Claude Code passes over one that it cannot parse.
    for file in (
        project / "settings.local.json",
        project / "settings.json",
        client.user_settings_path(),
    ):
        disabled = None
        with suppress(DeviceError):
            disabled = SettingsFile(file, state).read()[1].get("disableAllHooks")
        if disabled:
            raise DeviceError(f'"disableAllHooks" in {file} turns every hook off. Remove it.')
        if disabled is False:
            return


def check_guard(state: State) -> str:
    """Run the guard as the client would, and compare its answers with the policy's."""
    policy, home = enforced_policy(state), str(Path.home())
    findings = []
    for command in TRIAL_COMMANDS:
        call = bash_call(command, home)
        verdict = decide(call, policy, Probe(home, home))["verdict"]
        expected = verdict if verdict in VERDICTS.values() else "let through"
        answered = _run_guard(state, call)
        if answered != expected:
            raise DeviceError(f"`{command}` is {answered}, but should be {expected}. {SYNC}")
        findings.append(f"`{command}` is {answered}")
    if not runtime.is_current(state):
        raise DeviceError(f"The installed hook code differs from this version's. {SYNC}")
    return f"It runs: {' and '.join(findings)}."


def _run_guard(state: State, call: updates.Json) -> str:
    handler = state.installation().handler("guard")
    try:
        done = subprocess.run(
            [handler["command"], *handler["args"], DRY_RUN],
            input=json.dumps(call),
            env={"HOME": call["cwd"]},
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise DeviceError(f"It cannot be run ({error}). {SYNC}") from None
    if done.returncode:
        raise DeviceError(f"The installed hook code fails with status {done.returncode}. {SYNC}")
    try:
        decision = json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"]
        return VERDICTS[decision]
    except (ValueError, KeyError, TypeError):
        return "let through"  # The client runs the call on any answer that it does not understand.


def check_server(state: State) -> str:
    version, team = updates.standing(state)
    try:
        newer = Server.of(state.enrolment()).policy(version, team)
    except ServerError as error:
        advice = "" if error.is_permanent else " Check the network, or ask your admin."
        raise DeviceError(f"{error}{advice} The last policy stays in force.") from None
    if newer:
        raise DeviceError(
            f"A policy newer than {version} is published, or your team changed. {SYNC}"
        )
    return f"It accepts this device, and policy {version} is the latest."


def check_spool(state: State) -> str:
    if shutil.disk_usage(state.root).free < RESERVE_BYTES:
        raise DeviceError(f"The disk under {state.root} is full. Free some space. {SYNC}")
    if not all(path.exists() for path in (state.spool / "tmp", state.spool / "new", state.bell)):
        raise DeviceError(f"Part of {state.spool} is missing, so events are lost. {SYNC}")
    if is_damaged(state):
        raise DeviceError(f"{state.outbox_file} is damaged, so nothing is sent. {SYNC}")
    with closing(Outbox(state)) as outbox:
        unsent = len(outbox) + len(inbox.waiting(state))
    activity = "is running" if sender.is_running(state) else "starts with the next event"
    finding = f"Events not yet confirmed: {unsent}. The sender {activity}."
    if unsent and state.sender_log.exists():
        finding += f" Its troubles are in {state.sender_log}."
    return finding


def check_client(state: State) -> str:
    version = client.version()
    if warning := client.age_warning(version):
        raise DeviceError(warning)
    return f"Claude Code {version}." if version else "No `claude` on PATH, so its age is unknown."
