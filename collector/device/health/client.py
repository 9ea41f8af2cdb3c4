"""Find the agent's program, so that it can be asked whether it loads our settings."""

import os
import shutil
from itertools import chain

from collector import agents
from collector.agents.installation import Doctor
from collector.device.state import State


def doctor(state: State) -> Doctor:
    """Use the first program that works. The sender has no PATH, so the recorded one is first."""
    enrolment = state.find_enrolment()
    return _first_working(state, enrolment.client if enrolment else "", on_path(state))


def find(state: State) -> Doctor:
    """For a command that the developer typed, prefer the program that their shell would run."""
    return _first_working(state, on_path(state)) if on_path(state) else doctor(state)


def remember(state: State, found: Doctor) -> None:
    """Record the program for the sender and the guard. On a managed machine, root does that."""
    enrolment = state.enrolment()
    if found.program not in ("", enrolment.client) and not enrolment.program:
        state.change_enrolment(client=found.program)


def on_path(state: State) -> str:
    found = shutil.which(agents.local(state.agent).PROGRAM, path=os.environ.get("PATH", ""))
    return os.path.abspath(found) if found else ""


def _first_working(state: State, *programs: str) -> Doctor:
    local, config = agents.local(state.agent), state.config_link
    home = (config.resolve() if config.is_symlink() else state.root).parent
    usual = (
        str(path)
        for place in local.USUAL_PLACES
        for path in sorted(home.glob(place), key=lambda path: -path.lstat().st_ctime)
    )
    doctors = (local.doctor(program, state.root) for program in chain(programs, usual))
    return next((each for each in doctors if each.version), local.doctor("", state.root))
