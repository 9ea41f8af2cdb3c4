"""Hookwatch's stable entry point: `python -I -S hookwatch-hook.py ROLE STATE DEVICE-KEY`.

Enrolment copies this file beside the `current` link and names it in settings.json, so its
arguments can never change. A STATE that ends in / has a folder for each user. Python
compiles a script on every run; keep it short.
"""

import _signal  # type: ignore[import-not-found]
import sys

ROLES = {
    "collect": "collector.hooks.collect",
    "guard": "collector.hooks.guard",
    "work": "collector.hooks.work",
    "send": "collector.delivery.sender",
    "run": "collector.delivery.service",
    "cli": "collector.cli.launched",
}

if __name__ == "__main__":
    role, state = sys.argv[1:3]
    if role == "collect":
        # `claude -p` terminates the async hooks that are still running when it exits.
        for ending in (_signal.SIGTERM, _signal.SIGINT, _signal.SIGHUP):
            _signal.signal(ending, _signal.SIG_IGN)
    import os

    try:
        # The link is read once, so that an upgrade never mixes two versions in one process.
        sys.path.insert(0, os.readlink(os.path.join(os.path.dirname(__file__), "current")))
        if state.endswith("/"):
            state = __import__("collector.hooks.managed", fromlist=["state_in"]).state_in(state)
        status = __import__(ROLES[role], fromlist=["main"]).main(state)
    except (Exception, KeyboardInterrupt) as error:
        status = int(role in ("run", "cli"))
        if role == "guard":
            # Status 2 blocks in every client, also one that does not know `onFailure`.
            status = 1 if os.path.exists(f"{state}/fails-open") else 2
            opening = "Hookwatch blocked this call" if status == 2 else "This call is unchecked"
            cause = f"the guard failed with {type(error).__name__}; run `hookwatch status`"
            os.write(2, f"{opening}, because {cause}.\n".encode())
    os._exit(status)
