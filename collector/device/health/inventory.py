"""The hooks that are not ours, and the MCP servers, that Claude Code has on this device."""

import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from collector.agents.claude.settings import files, merging
from collector.agents.installation import SettingsError
from collector.protocol import MAX_INVENTORY
from collector.redaction.secrets import redact

Json = dict[str, Any]


def inventory(configs: list[Path], projects: list[Path], called: Iterable[str]) -> list[Json]:
    """A server's arguments, environment and headers are never read out, and nor is a prompt."""
    items: list[tuple[str, str, str, Path]] = []
    for file in [folder / "settings.json" for folder in configs] + [
        project / ".claude" / name
        for project in projects
        for name in ("settings.json", "settings.local.json")
    ]:
        items += [("hook", event, what, file) for event, what in _hooks(read(file))]
    own = [path / ".claude.json" for folder in configs for path in (folder, folder.parent)]
    for file in own + [project / ".mcp.json" for project in projects]:
        content = read(file)
        for holder in (content, *_objects(content.get("projects")).values()):
            servers = _objects(holder.get("mcpServers")).items()
            items += [
                ("server", name, _where(each).partition(" ")[0], file) for name, each in servers
            ]

    found = {
        (kind, name[:200], redact(what)[:300]): str(file)[:1000] for kind, name, what, file in items
    }
    named = {name for kind, name, _ in found if kind == "server"}
    found |= {("server", name, ""): "a call" for name in sorted(called) if name not in named}
    listed = [
        dict(zip(("kind", "name", "detail"), key, strict=True), source=found[key]) for key in found
    ]
    return listed[:MAX_INVENTORY]


def read(file: Path) -> Json:
    """Claude Code passes over a file that it cannot parse, and so do we."""
    with suppress(OSError, SettingsError):
        if file.is_file():
            return files.parse(file.read_bytes())
    return {}


def _hooks(content: Json) -> Iterator[tuple[str, str]]:
    for event, groups in merging.without_ours(content).get("hooks", {}).items():
        for group in groups if isinstance(groups, list) else ():
            for handler in merging.handlers_of(group):
                if isinstance(handler, dict):
                    kind, arguments = str(handler.get("type")), handler.get("args")
                    words = shlex.join(map(str, arguments)) if isinstance(arguments, list) else ""
                    yield event, f"{_where(handler)} {words}".strip() or f"({kind})"


def _where(entry: Json) -> str:
    with suppress(ValueError):
        if url := entry.get("url"):
            parts = urlsplit(str(url))
            return f"{parts.scheme}://{parts.hostname}"
    return str(entry.get("command") or "")


def _objects(holder: object) -> dict[str, Json]:
    items = holder.items() if isinstance(holder, dict) else ()
    return {name: value for name, value in items if isinstance(value, dict)}
