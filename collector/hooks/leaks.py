"""The secrets that a call would write or commit, or that a prompt holds, where a rule asks."""

from __future__ import annotations

from collector.effects.repository import top_of
from collector.policy.leaks import leaks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.findings import Json
    from collector.effects.probe import Probe


def examine(effects: list[Json], rules: list[Json], probe: Probe) -> list[Json]:
    clauses = (c for rule in rules if rule["enabled"] for c in rule.get("when", ()))
    ways = {how for clause in clauses if clause["effect"] == "secret" for how in clause["how"]}

    def standing(path: str, secret: str) -> str:
        path = probe.resolve(path)
        if secret.encode(errors="replace") in probe.read(path):
            return ""  # It is there already, and the edit only passes by it.
        if not (top := top_of(probe, path)):
            return "loose"
        from collector.workflow import git  # It is rare, and slow to import.

        return "" if git.is_ignored(top, path) else "write"

    found = list(leaks(effects, ways, standing))
    if "commit" in ways and any(effect["kind"] == "commit" for effect in effects):
        from collector.workflow.commits import leaks_in_commits

        found += leaks_in_commits(effects, probe)
    return found
