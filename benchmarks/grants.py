"""Time a grant's way, and its revocation's, from the trail to a device's guard."""

import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.support.device import Device, SharedServer, decision, reason

MOST_SECONDS, RUNS = 5, 5
PUSH = "git push --force origin main"
ANSWER = """
from datetime import timedelta
from django.utils import timezone
from dashboard.accounts.models import User
from dashboard.policies.grants import requests
key, user = requests.ExceptionRequest.objects.first().key, User.objects.get()
requests.{}
"""
GRANT = "grant(key, 'person', timezone.now() + timedelta(hours=1), '', user=user)"


def main() -> int:
    with (
        tempfile.TemporaryDirectory() as name,
        SharedServer(Path(name, "server")) as server,
        Device(Path(name, "home")) as device,
    ):
        server.start().add_user()
        device.enroll(server)
        times = []
        for _ in range(RUNS):
            [reference] = re.findall(r"request (\w+)", reason(device.bash(PUSH)))
            device.run("request", reference, "--reason", "To time it")
            times += [
                timed(server, device, GRANT, None),
                timed(server, device, "revoke(key, user=user)", "deny"),
            ]
    print(f"{statistics.median(times):.2f} s at the median, and {max(times):.2f} s at most")
    return int(max(times) > MOST_SECONDS)


def timed(server: SharedServer, device: Device, answer: str, expected: str | None) -> float:
    server.shell(ANSWER.format(answer))
    time.sleep(MOST_SECONDS)
    if decision(device.bash(PUSH)) != expected:
        sys.exit("The guard does not follow the answer.")
    entry = [each for each in server.entries() if each["kind"].startswith("exception.")][-1]
    return float(device.state.grants_file.stat().st_mtime - entry["at"] / 1000)


if __name__ == "__main__":
    sys.exit(main())
