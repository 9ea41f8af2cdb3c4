"""Whether a settings file that has just changed would leave Claude Code without our hooks."""

import json
import os

from collector.effects.findings import Findings
from collector.effects.probe import Probe
from collector.effects.settings import says_hooks_off
from collector.policy import merging, settings

# Claude Code does not let a hook refuse the others: managed settings, and skills.
SOURCES = ("user_settings", "project_settings", "local_settings")


def examine(change: settings.Json, state: str, probe: Probe, findings: Findings) -> None:
    path = change.get("file_path")
    if change.get("source") in SOURCES and isinstance(path, str):
        data = probe.read(path)
        if _drops_ours(data, _installed(state, path, probe)) or _disables_all(data):
            findings.operation("hooks-off", path)


def _installed(state: str, path: str, probe: Probe) -> list[settings.Json]:
    """The hooks that we last wrote to this file, and those before, which it may still hold."""
    record = json.loads(probe.read(f"{state}/installed.json") or '{"files": {}}')
    real = os.path.realpath(path)
    return next((kept for file, kept in record["files"].items() if probe.resolve(file) == real), [])


def _drops_ours(data: bytes, installed: list[settings.Json]) -> bool:
    try:
        content = settings.parse(data)
    except settings.SettingsError:
        return bool(installed)
    is_whole = merging.our_hooks(content) in installed and not any(settings.faults(content))
    return bool(installed) and not is_whole


def _disables_all(data: bytes) -> bool:
    try:
        content = settings.parse(data)
    except settings.SettingsError:
        return False
    switches = {name: value for name, value in content.items() if isinstance(value, bool)}
    return says_hooks_off(json.dumps([switches, content.get("env")]))
