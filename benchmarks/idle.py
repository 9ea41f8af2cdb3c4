"""What a server and a device's sender use while nothing happens."""

import sys
import time

import psutil

from benchmarks import fleet
from tests.support.device import Device

SECONDS = 120
MOST_PERCENT, MOST_SERVER_MB, MOST_SENDER_MB = 1, 300, 40


def main() -> int:
    with fleet.new_server(postgresql=False) as server, Device(server.folder / "home") as device:
        device.enroll(server).bash("cat .env")
        server.get("/", server.cookie())
        time.sleep(20)
        sender = psutil.Process(int(device.state.sender_lock.read_text()))
        pid, sender_mb = server.pid, 0.0
        started, used = time.monotonic(), fleet.cpu_seconds(pid)
        while (taken := time.monotonic() - started) < SECONDS:
            if sender.is_running():  # It leaves a minute after the last event.
                sender_mb = max(sender_mb, sender.memory_info().rss / fleet.MB)
            time.sleep(7)
        percent, server_mb = 100 * (fleet.cpu_seconds(pid) - used) / taken, fleet.megabytes(pid)
        for each in fleet.processes(pid):
            print(f"{each.memory_info().rss / fleet.MB:4.0f} MB: {' '.join(each.cmdline())[-40:]}")
    print(f"The server: {percent:.2f}% of a core and {server_mb:.0f} MB, in all its processes")
    print(f"The sender: {sender_mb:.0f} MB")
    return int(
        percent >= MOST_PERCENT or server_mb >= MOST_SERVER_MB or sender_mb >= MOST_SENDER_MB
    )


if __name__ == "__main__":
    sys.exit(main())
