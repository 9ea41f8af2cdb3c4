"""One adapter for each agent. No code outside them uses an agent's own names.

An adapter is a package with one module for each job, and `interface.py` says what each must offer.
Every hook loads this file, so a job's module is imported only when someone asks for it.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from collector.agents.interface import Outcomes, Payloads, Summaries
    from collector.model import AgentName, Call, Json

NAMES: tuple[AgentName, ...] = ("claude",)
# A hook's command line or a stored event that names no agent is from before there was a choice.
DEFAULT: AgentName = "claude"

_loaded: dict[tuple[object, str], object] = {}


def read(payload: Json, agent: object = DEFAULT) -> Call:
    return payloads(agent).read(payload)


def payloads(agent: object = DEFAULT) -> Payloads:
    module: Payloads = _load(agent, ".payloads")
    return module


def outcomes(agent: object = DEFAULT) -> Outcomes:
    module: Outcomes = _load(agent, ".outcomes")
    return module


def summaries(agent: object = DEFAULT) -> Summaries:
    module: Summaries = _load(agent, ".summaries")
    return module


def _load(agent: object, job: str) -> Any:
    """`agent` may come from a stored event, so anything but a known name gives the default."""
    key = (agent if agent in NAMES else DEFAULT, job)
    if key not in _loaded:  # The server asks several times for each event.
        __import__(name := f"{__name__}.{key[0]}{job}")
        _loaded[key] = sys.modules[name]
    return _loaded[key]
