"""One adapter for each agent. No code outside them uses an agent's own names.

An adapter is a package with one module for each job, and `interface.py` says what each must offer.
Every hook loads this file, so a job's module is imported only when someone asks for it.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from collector.agents.interface import Payloads
    from collector.model import AgentName, Call, Json

NAMES: tuple[AgentName, ...] = ("claude",)
# A hook's command line or a stored event that names no agent is from before there was a choice.
DEFAULT: AgentName = "claude"


def read(payload: Json, agent: object = DEFAULT) -> Call:
    return payloads(agent).read(payload)


def payloads(agent: object = DEFAULT) -> Payloads:
    module: Payloads = _load(agent, ".payloads")
    return module


def _load(agent: object, job: str) -> Any:
    """`agent` may come from a stored event, so anything but a known name gives the default."""
    name = f"{__name__}.{agent if agent in NAMES else DEFAULT}{job}"
    __import__(name)
    return sys.modules[name]
