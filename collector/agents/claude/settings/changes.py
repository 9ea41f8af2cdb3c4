"""Whether a settings file that has just changed would leave Claude Code without our hooks."""

import json
import os

from collector.agents.claude.settings import files, merging
from collector.agents.claude.settings.doctor import Doctor
from collector.agents.installation import SettingsError
from collector.effects.agent_settings import says_hooks_off
from collector.effects.disk.probe import Probe
from collector.model import Call, Json

# Claude Code does not let a hook refuse the others: managed settings, and skills.
SOURCES = ("user_settings", "project_settings", "local_settings")
MOST_BYTES = 8 * 1024 * 1024  # More than Claude Code itself reads.
DOCTOR_SECONDS = 10  # For each of up to three runs. If it is slower, the next check asks again.


def removes_hooks(call: Call, state: str, probe: Probe) -> bool:
    path = call["settings_file"]
    if call["payload"].get("source", "user_settings") not in SOURCES or not path:
        return False
    data, installed = probe.read(path, MOST_BYTES), _installed(state, path, probe)
    try:
        content = files.parse(data)
    except SettingsError:
        return bool(installed)
    drops_ours = bool(installed) and merging.our_hooks(content) not in installed
    if drops_ours or _disables_all(content):
        return True
    return bool(installed) and _would_be_ignored(data, state, probe)


def _installed(state: str, path: str, probe: Probe) -> list[Json]:
    """The hooks that we last wrote to this file, and those before, which it may still hold."""
    record = json.loads(probe.read(f"{state}/installed.json") or '{"files": {}}')
    real = os.path.realpath(path)
    return next((kept for file, kept in record["files"].items() if probe.resolve(file) == real), [])


def _would_be_ignored(data: bytes, state: str, probe: Probe) -> bool:
    program = json.loads(probe.read(f"{state}/device.json") or "{}").get("client", "")
    return bool(Doctor(program, state, DOCTOR_SECONDS).why_ignored(data))


def _disables_all(content: Json) -> bool:
    switches = {name: value for name, value in content.items() if isinstance(value, bool)}
    return says_hooks_off(json.dumps([switches, content.get("env")]))
