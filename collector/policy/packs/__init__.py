"""The built-in rules, one subject a file."""

import json
from typing import Any

from collector.policy.packs import files, git, secrets


def lite() -> list[dict[str, Any]]:
    """Fresh copies of the rules in the default profile."""
    # Unlike deepcopy, a trip through JSON also separates the lists that clauses share.
    rules: list[dict[str, Any]] = json.loads(json.dumps(files.RULES + secrets.RULES + git.RULES))
    return rules
