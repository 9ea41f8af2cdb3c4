"""The time that each profile adds to one tool call: every hook that the client waits for."""

import argparse
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from benchmarks.workload import DOTENV, ENVIRONMENT
from tests.support.device import Device
from tests.support.projects import git, install, repository, write
from tests.support.samples import tuned
from tests.support.server import CHECKOUT, Server

SOURCE = (CHECKOUT / "dashboard/ingest/storing.py").read_text()
PAGE = (CHECKOUT / "docs/guard.md").read_text()
UNTIDY = SOURCE + "\nadded  =  1\n"

Call = tuple[str, dict[str, Any], dict[str, Any]]  # The tool, its input and its response.


def calls(project: Path) -> dict[str, Call]:
    code, notes = str(project / "digest.py"), str(project / "notes.txt")
    output = {"stdout": "tests/test_shop.py ........ [100%]\n" * 50, "stderr": ""}
    edit = {"file_path": code, "old_string": "", "new_string": "added  =  1"}
    return {
        "A command": ("Bash", {"command": "npm test -- --ci"}, output),
        "Reading source": ("Read", {"file_path": code}, {"file": {"content": SOURCE}}),
        "Fetching a page": ("WebFetch", {"url": "https://docs.example/"}, {"result": PAGE}),
        "Writing text": ("Write", {"file_path": notes, "content": PAGE}, {"type": "create"}),
        "Editing Python, with ruff": ("Edit", edit, {"filePath": code}),
        "git commit -a": ("Bash", {"command": "git commit -am Add"}, output),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=40)
    rounds, chance = parser.parse_args().rounds, random.Random(0)
    times: dict[tuple[str, str], list[float]] = defaultdict(list)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        with Server(folder / "server") as server:
            server.start()
            devices = {name: enrolled(server, folder, name, stack) for name in ("lite", "full")}
            server.stop()
            server.log.unlink()
        heats = [(profile, name) for profile in devices for name in calls(folder)]
        for _ in range(rounds + 1):
            for profile, name in chance.sample(heats, len(heats)):
                device = devices[profile]
                (device.project / "digest.py").write_text(UNTIDY)
                times[profile, name].append(waited(device, calls(device.project)[name]))
                is_formatted = (device.project / "digest.py").read_text() != UNTIDY
                if is_formatted != (profile == "full" and "ruff" in name):
                    sys.exit(f"With {profile}, formatting went wrong on: {name}")
    print(f"{f'Median milliseconds of {rounds} runs':<34}{'Lite':>8}{'Full':>8}")
    for name in calls(folder):
        medians = (statistics.median(times[profile, name][1:]) for profile in devices)
        print(f"{name:<34}" + "".join(f"{median:>8.0f}" for median in medians))


def enrolled(server: Server, folder: Path, profile: str, stack: ExitStack) -> Device:
    server.run("policy", "use", profile)
    device: Device = stack.enter_context(Device(folder / profile)).enroll(server)
    stack.enter_context(device.without_sender())
    repository(device.project, {"digest.py": SOURCE, "notes.txt": PAGE, "ruff.toml": ""})
    git(device.project, "remote", "add", "origin", "git@git.test:acme/shop.git")
    write(device.project, {".env": DOTENV})
    install(device.project, "ruff")
    if profile == "full":
        policy = json.loads(device.state.policy_file.read_bytes())
        for rule in ("format", "lint"):
            policy["rules"] = tuned(policy["rules"], rule, repositories=["acme/shop"])
        device.state.save_policy(policy)
    return device


def waited(device: Device, call: Call) -> float:
    """The milliseconds of all the hooks that the client waits for, one after another."""
    tool, given, response = call
    home, project = str(device.home), str(device.project)
    before = {"tool_name": tool, "tool_input": given, "tool_use_id": f"toolu_{time.time_ns()}"}
    after = before | {"tool_response": response}
    events: dict[str, dict[str, Any]] = {"PreToolUse": before, "PostToolUse": after}
    events["PostToolBatch"] = {"tool_calls": [after]}
    env = ENVIRONMENT | {"HOME": home, "CLAUDE_PROJECT_DIR": project, "CLAUDE_CODE_SESSION_ID": "s"}
    seconds = 0.0
    for event, fields in events.items():
        payload = json.dumps(
            {"hook_event_name": event, "session_id": "s", "cwd": project, **fields}
        )
        for group in device.settings["hooks"][event]:
            hook = group["hooks"][0]
            if re.match(group.get("matcher", ""), tool) and not hook.get("async"):
                command, started = [hook["command"], *hook["args"]], time.perf_counter()
                done = subprocess.run(command, input=payload.encode(), env=env, capture_output=True)
                seconds += time.perf_counter() - started
                if (
                    done.returncode
                    or done.stderr
                    or b"permissionDecision" in done.stdout
                    or b"[redacted" in done.stdout
                ):
                    sys.exit(f"An ordinary call was not let through: {done}")
    return 1000 * seconds


if __name__ == "__main__":
    main()
