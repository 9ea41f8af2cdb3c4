"""`hookwatch enroll`."""

import ipaddress
import os
import platform
import secrets
import shlex
import shutil
import sys
import sysconfig
from urllib.parse import urlsplit

from collector import __version__
from collector.cli import client, runtime
from collector.delivery import DeviceError, sender, updates
from collector.delivery.api import Offer, Server
from collector.delivery.courier import keep_reserve
from collector.delivery.settings_file import SettingsFile
from collector.delivery.state import Enrolment, State


def enroll(state: State, url: str, token: str, name: str | None, allow_commands: bool) -> int:
    url = server_url(url)
    settings_path = client.user_settings_path()
    # All that can fail locally comes first, so that a failure does not spend the invitation.
    settings_file = SettingsFile(settings_path, state)
    _, content = settings_file.read_loadable()
    settings_file.check_writable()
    state.create()
    runtime.ensure(state)
    earlier = _earlier_enrolment(state)
    client_version = client.version()

    facts = {
        "name": name or platform.node(),
        "system": f"{platform.system()} {platform.machine()}",
        "version": __version__,
        "client_version": client_version,
    }
    # With its earlier token, the server knows this for the same device and adds no second one.
    earlier_token = earlier.token if earlier and earlier.server == url else ""
    ca_file = os.environ.get("SSL_CERT_FILE", "")
    ca_file = os.path.abspath(ca_file) if ca_file else earlier.ca_file if earlier else ""
    answer = Server(url, earlier_token, ca_file).enroll(token.strip(), facts)
    enrolment = Enrolment(
        server=url,
        token=answer["token"],
        person=answer["person"],
        policy_key=answer["policy_key"],
        python=runtime.base_python(),
        hook_key=earlier.hook_key if earlier else secrets.token_hex(8),
        settings_files=sorted({str(settings_path), *(earlier.settings_files if earlier else ())}),
        ca_file=ca_file,
        allows_commands=allow_commands,
        local_files=earlier.local_files if earlier else [],
        managed_files=earlier.managed_files if earlier else [],
    )
    state.save_enrolment(enrolment)
    sender.stop(state)
    server = Server.of(enrolment)
    # Asked for afresh: another server's policy, whatever its number, has no standing here.
    policy = updates.accepted(server.policy(have=0) or Offer({}, ""), enrolment)
    with state.locked("settings"):
        state.save_policy(policy)
    updates.install_hooks(state)
    keep_reserve(state)
    updates.report(state, server)

    print(f"Enrolled as {enrolment.person} with {url}.")
    print(f"Policy {policy['version']} now guards Claude Code, through {settings_path}.")
    if allow_commands:
        print("Its admins can run commands on this machine, and be sent whole events.")
    for title in policy["device"]["skipped"]:
        print(f"Skipped, as it runs code or sends whole events: {title}. See --allow-commands.")
    if not shutil.which("hookwatch"):  # Every remedy that we print names it.
        program = shlex.quote(f"{sysconfig.get_path('scripts')}/hookwatch")
        print(f"To run `hookwatch` by name, link it into your PATH: ln -s {program} ~/.local/bin/")
    if warning := client.age_warning(client_version):
        print(f"Warning: {warning}", file=sys.stderr)
    if content.get("disableAllHooks"):
        print('Warning: no hook runs until "disableAllHooks" leaves that file.', file=sys.stderr)
    return 0


def _earlier_enrolment(state: State) -> Enrolment | None:
    try:
        return state.enrolment()
    except DeviceError:
        return None


def server_url(typed: str) -> str:
    """The server's address, if a token may be sent to it."""
    try:
        parts = urlsplit(typed.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or parts.username is not None:
        raise DeviceError(
            f"{typed!r} is not a server's address, such as https://hookwatch.example."
        )
    if parts.scheme == "http" and not _is_loopback(parts.hostname or ""):
        raise DeviceError(
            "Plain http would expose this device's token and commands, so it is only allowed "
            "on loopback. Use the server's https address."
        )
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
