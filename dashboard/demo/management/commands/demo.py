import fcntl
import json
import os
import random
import secrets
import shutil
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from dashboard.demo import script
from dashboard.demo.machine import Machine
from dashboard.server import listening
from dashboard.server.supervisor import Child, StopSignal, server_command

DAY_SECONDS = 8 * 3600
SESSION_SECONDS = 300
# The demo must never reach the real server's database, queue or address.
UNSET = ("DATABASE_URL", "DATABASE_URL_FILE", "REDIS_URL", "REDIS_URL_FILE", "HOOKWATCH_URL")


class Command(BaseCommand):
    help = "Serve a separate data folder, and play a made-up team's day through the real hooks."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        listening.add_port_argument(parser, default=8001)

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        self.stop = StopSignal()
        listening.check_free("127.0.0.1", port)
        url, password = f"http://127.0.0.1:{port}", secrets.token_hex(6)
        folder = settings.DATA_DIR.with_name(f"{settings.DATA_DIR.name}-demo")
        with ExitStack() as stack:
            claim(folder, stack)
            self.env = {"HOOKWATCH_DATA_DIR": str(folder), **dict.fromkeys(UNSET, "")}
            self.server("adduser", "demo", "--role", "admin", "--password-stdin", stdin=password)
            self.publish_rules(folder / "demo-policy.json")

            serve = Child("the demo's server", server_command("serve", f"--port={port}"), self.env)
            stack.callback(serve.stop)
            while not listening.is_healthy("127.0.0.1", port):
                serve.supervise()
                if self.stop.wait(0.2):
                    return
            self.say(f"This is a demo. Sign in at {url}/ as demo, with the password {password}")

            machines = {}
            for name, (device, project) in script.TEAM.items():
                machine = machines[name] = Machine(folder / name, project)
                who = "--person", f"{name}@demo.example", "--team", project.title()
                token = self.server("invite", *who).strip()
                stack.callback(machine.hookwatch, "uninstall", check=False)  # Stops its sender.
                machine.hookwatch("enroll", url, token, "--name", device, "--no-timer")
            self.play_the_day(machines)
            self.keep_working(machines)

    def publish_rules(self, file: Path) -> None:
        policy = json.loads(self.server("policy", "export"))
        file.write_text(json.dumps({**policy, "rules": policy["rules"] + script.RULES}))
        self.server("policy", "import", str(file), "--publish")

    def play_the_day(self, machines: dict[str, Machine]) -> None:
        morning = time.time() - DAY_SECONDS - SESSION_SECONDS
        starts = [morning + DAY_SECONDS * (1 + n) / len(script.DAY) for n in range(len(script.DAY))]
        today = list(zip(starts, script.DAY, strict=True))
        # Each session also takes place on one of the six days before.
        earlier = [(start - 86400 * (1 + n * 6 // 10), own) for n, (start, own) in enumerate(today)]
        for start, (name, prompt, steps) in sorted(earlier + today, key=lambda each: each[0]):
            if self.stop.received:
                return
            with machines[name].backdated(start, SESSION_SECONDS):
                list(machines[name].work(prompt, steps))
        name, reason = script.REQUEST
        machines[name].hookwatch("request", machines[name].reference, "--reason", reason)
        self.say("The day is played. More actions follow every few seconds, until Ctrl-C.")

    def keep_working(self, machines: dict[str, Machine]) -> None:
        while not self.stop.wait(3):
            name, prompt, steps = random.choice(script.DAY)
            for _ in machines[name].work(prompt, steps):
                if self.stop.wait(random.uniform(2, 5)):
                    return

    def server(self, *arguments: str, stdin: str = "") -> str:
        return subprocess.check_output(
            server_command(*arguments),
            input=stdin,
            text=True,
            env=os.environ | self.env,
            start_new_session=True,
        )

    def say(self, message: str) -> None:
        self.stdout.write(message)
        self.stdout.flush()


def claim(folder: Path, stack: ExitStack) -> None:
    """Empty `folder` for this run, but only if it is a demo's and no other demo is using it."""
    marker = folder / "DEMO"
    if folder.exists() and any(folder.iterdir()) and not marker.exists():
        raise CommandError(f"{folder} is not a demo's folder, so it was left alone. Move it away.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        fcntl.flock(stack.enter_context(marker.open("a")), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise CommandError(f"Another demo is using {folder}.") from None
    marker.write_text("Made-up data. The next demo deletes everything in this folder.\n")
    for item in folder.iterdir():
        if item.is_dir() and not item.is_symlink():
            shutil.rmtree(item)
        elif item != marker:
            item.unlink()
