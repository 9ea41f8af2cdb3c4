"""A throw-away home, enrolled like a real machine, in which a simulated Claude Code works."""

import fcntl
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

from collector.agents.claude import simulator
from dashboard.demo.script import HOOKS_OFF, Step


class Machine:
    def __init__(self, home: Path, project: str) -> None:
        self.home = home
        self.project = home / project
        self.project.mkdir(parents=True)
        (self.project / ".env").touch()  # A prompt attaches only a file that exists.
        (programs := home / ".local/bin").mkdir(parents=True)
        simulator.install(programs)
        self.env = {"HOME": str(home), "PATH": os.pathsep.join([str(programs), os.defpath])}
        self.reference = ""  # Of its latest refusal.

    def hookwatch(self, *arguments: str, check: bool = True) -> None:
        subprocess.run(
            [sys.executable, "-m", "collector", *arguments],
            cwd=settings.PACKAGE_DIR.parent,
            env=self.env,
            stdout=subprocess.DEVNULL,
            stderr=None if check else subprocess.DEVNULL,
            check=check,
            start_new_session=True,
        )

    def work(self, prompt: str, steps: list[Step]) -> Iterator[None]:
        """Play one session, yielding between its calls."""
        session = simulator.Session(self.project, self.env)
        if is_accepted := session.start(prompt):
            for step in steps:
                if step == HOOKS_OFF:
                    session.switch_hooks_off()
                elif found := re.search(r"Reference: (\w+)", session.use_tool(*step)):
                    self.reference = found[1]
                yield
        session.end(has_answered=is_accepted)

    @contextmanager
    def backdated(self, start: float, seconds: float) -> Iterator[None]:
        """Spread the block's events over `seconds` from `start`, then send them."""
        state = self.home / ".hookwatch"
        with open(state / "sender.lock", "a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # So that no sender takes them first.
            yield
            records = sorted((state / "spool/new").iterdir())
            for index, record in enumerate(records):  # A file's name gives its time.
                at = start + seconds * index / len(records)
                record.rename(record.with_name(f"{int(at * 1e9)}-0"))
            self.hookwatch("sync")
