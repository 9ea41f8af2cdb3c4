"""`hookwatch enroll`."""

import platform
import secrets
import shlex
import shutil
import sys
import sysconfig
from dataclasses import replace

from collector.cli import connection, handover, runtime
from collector.cli.timer import apply_timer
from collector.device import DeviceError, managed
from collector.device.api import Server
from collector.device.health import checkpoints, checks, client, history, reports, sessions
from collector.device.identity import identity_in, machine_facts
from collector.device.sending.direct import Direct
from collector.device.sending.ownership import owner_of
from collector.device.sending.uploader import keep_reserve
from collector.device.state import Enrolment, State
from collector.device.updates import active_policy, grants, policies, settings_sync
from collector.device.updates.settings_file import SettingsFile
from collector.redaction.levels import LEVELS


def enroll(
    state: State,
    url: str,
    token: str,
    name: str | None,
    allow_commands: bool,
    person: str = "",
    proxy: str | None = None,
    ca_file: str | None = None,
    redis: str = "",
    wants_timer: bool = True,
) -> int:
    url = connection.server_url(url)
    if managed.of(state):
        return _rejoin(state, url, token, person)
    settings_path = client.user_settings_path()
    # All that can fail locally comes first, so that a failure does not spend the invitation.
    settings_file = SettingsFile(settings_path, state)
    doctor = client.find(state)
    settings_file.read_loadable(doctor)
    settings_file.check_writable()
    state.create()
    earlier = owner_of(state)
    proxy = connection.proxy_for(url, proxy, earlier.proxy if earlier else "")
    ca_file = connection.authority(ca_file, earlier.ca_file if earlier else "")
    # With its earlier token, the server knows this for the same device and adds no second one.
    server = Server(url, state.latest_token_for(url), ca_file, proxy)
    direct = Direct(redis, server) if redis else None
    runtime.ensure(state, ["redis"] * bool(redis))

    facts = {"name": name or platform.node(), "person": person, "client_version": doctor.version}
    handover.send_last_events(state, url)
    answer = server.enroll(token.strip(), machine_facts() | facts)
    enrolment = Enrolment(
        server=url,
        **identity_in(answer),
        policy_key=answer["policy_key"],
        python=runtime.hook_python(state),
        hook_key=earlier.hook_key if earlier else secrets.token_hex(8),
        settings_files=sorted({str(settings_path), *(earlier.settings_files if earlier else ())}),
        ca_file=ca_file,
        proxy=proxy,
        client=doctor.program,
        redis=redis,
        allows_commands=allow_commands,
        wants_timer=wants_timer,
        local_files=earlier.local_files if earlier else [],
        managed_files=earlier.managed_files if earlier else [],
    )
    handover.switch(state, enrolment)
    state.former_file.unlink(missing_ok=True)
    if not earlier or earlier.device_id != enrolment.device_id:
        grants.forget(state)
    if earlier and earlier.server != url:
        checkpoints.latest_file(state).unlink(missing_ok=True)
    if not earlier or str(settings_path) not in earlier.settings_files:
        sessions.begin(state)
    server.token = enrolment.token
    policy = policies.adopt_policy(state, server)
    settings_sync.install_hooks(state)
    keep_reserve(state)

    print(f"Enrolled as {enrolment.person} with {url}.")
    apply_timer(state)
    faults = checks.check(state)
    reports.report(state, server)
    does = "is installed, but may not guard" if faults else "now guards"
    print(f"Policy {policy['version']} {does} Claude Code, through {settings_path}.")
    print(f"What leaves this machine: {LEVELS[active_policy.level(state)]}. See {url}/privacy/.")
    if allow_commands:
        print("Its admins can run commands on this machine, and be sent whole events.")
    for title in policy["device"]["skipped"]:
        print(f"Skipped, as it runs code or sends whole events: {title}. See --allow-commands.")
    if not shutil.which("hookwatch"):  # Every remedy that we print names it.
        program = shlex.quote(f"{sysconfig.get_path('scripts')}/hookwatch")
        print(f"To run `hookwatch` by name, link it into your PATH: ln -s {program} ~/.local/bin/")
    if warning := client.age_warning(doctor.version):
        print(f"Warning: {warning}", file=sys.stderr)
    else:
        for doubt in history.read(state).unverified:
            print(doubt)
    for fault in faults:
        print(f"Warning: {fault}", file=sys.stderr)
    handover.send_earlier_events(state)
    if direct:
        direct.send(secrets.token_hex(16), [])  # An empty batch tries the whole way.
    return 0


def _rejoin(state: State, url: str, token: str, person: str) -> int:
    """A user of a managed machine, who was revoked, needs only a new token."""
    if not (installed := managed.of(state)) or url != installed.server:
        raise DeviceError("This machine is managed, for another server.")
    facts = machine_facts() | managed.facts(installed) | ({"person": person} if person else {})
    handover.send_last_events(state, url)
    answer = Server.of(state.enrolment()).enroll(token.strip(), facts)
    handover.switch(state, replace(state.enrolment(), **identity_in(answer)))
    handover.send_earlier_events(state)
    print(f"Enrolled as {answer['person']} with {url}.")
    return 0
