"""A secret in a rule is refused and not redacted, because redacting changes what the rule does."""

import json
from typing import Any

from collector.agents.claude.settings.hook_checks import secrets_in_hook
from dashboard.trail.masks import ErasedSecrets
from dashboard.trail.typed import cleaned

Json = dict[str, Any]

HOLDS_SECRET = (
    "holds what looks like a secret. A published rule goes to every device and into evidence "
    "packs, and an erasure cannot recall those copies."
)


def keys_with_secrets(
    rule: Json, *accepted: Json, erased: ErasedSecrets | None = None
) -> list[str]:
    """What is the same in an `accepted` version of the rule is not questioned again."""
    changed = {
        key: value
        for key, value in rule.items()
        if all(value != version.get(key) for version in accepted)
    }
    clean = cleaned(changed, erased)
    keys = [key for key in changed if json.dumps(clean[key]) != json.dumps(changed[key])]
    # A hook's secret may be known only by the header or the argument before it.
    if "hook" in changed and "hook" not in keys and any(secrets_in_hook(rule["hook"])):
        keys.append("hook")
    return keys
