"""What a machine says of itself to the server, and what it is told in return."""

import platform
from typing import Any

from collector import __version__


def machine_facts() -> dict[str, str]:
    return {
        "host": platform.node()[:100],
        "system": f"{platform.system()} {platform.machine()}",
        "version": __version__,
    }


def identity_in(answer: dict[str, Any]) -> dict[str, Any]:
    return {name: str(answer.get(name, "")) for name in ("token", "person", "device_id")}
