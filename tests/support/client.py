import json
import os
import subprocess
import sys
from contextlib import AbstractContextManager
from pathlib import Path

import pytest

from tests.support.server import CHECKOUT


def bash(command):
    """One answer of the model. The command really runs, so it must be harmless."""
    return [("Bash", {"command": command})]


class Client(AbstractContextManager):
    """The real Claude Code, in a throw-away home, talking to a scripted model."""

    def __init__(self, device, network):
        self.binary = next(CHECKOUT.glob(".tools/node_modules/@anthropic-ai/*-*-*-*/claude"), None)
        if not self.binary:
            pytest.skip("needs the real Claude Code in .tools, which .ci/run installs")
        self.device, self.network, self.process = device, network, None
        self._turns, self._requests = device.home / "turns.jsonl", device.home / "requests.jsonl"
        self._rulings = device.home / "rulings.jsonl"
        self._turns.touch()
        self._rulings.touch()
        script = Path(__file__).with_name("model.py")
        self._model = subprocess.Popen(
            network.wrap(sys.executable, script, self._turns, self._rulings, self._requests),
            stdout=subprocess.PIPE,
        )
        (device.home / "tmp").mkdir()
        self.env = {
            "HOME": str(device.home),
            "TMPDIR": str(device.home / "tmp"),
            "CLAUDE_CODE_TMPDIR": str(device.home / "tmp"),
            "PATH": os.defpath,
            "LANG": "C.UTF-8",
            "ANTHROPIC_API_KEY": "dummy-key",
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{int(self._model.stdout.readline())}",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "DISABLE_AUTOUPDATER": "1",
        }

    def __exit__(self, *error):
        for process in filter(None, (self.process, self._model)):
            process.kill()
            process.communicate()

    def start(self, *options, allowed_tools="Bash,Read,Write"):
        formats = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
        permissions = ["--permission-mode", "manual", "--allowedTools", allowed_tools]
        self.process = subprocess.Popen(
            self.network.wrap(self.binary, "-p", *formats, *permissions, *options),
            cwd=self.device.project,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        return self

    def refuse(self, reason, **more):
        """Have the next prompt or agent hook answer no."""
        with self._rulings.open("a") as rulings:
            print(json.dumps({"ok": False, "reason": reason, **more}), file=rulings)

    def say(self, prompt, *answers):
        """Play one turn in the running client, and give everything that it printed."""
        with self._turns.open("a") as turns:
            turns.writelines(f"{json.dumps(calls)}\n" for calls in answers)
        message = {"type": "user", "message": {"role": "user", "content": prompt}}
        print(json.dumps(message), file=self.process.stdin, flush=True)
        printed = ""
        for line in self.process.stdout:
            printed += line
            if json.loads(line)["type"] == "result":
                return printed
        raise AssertionError(f"the client ended early:\n{printed}")

    def quit(self):
        self.process.communicate(timeout=60)
        assert self.process.returncode == 0
        self.process = None

    def run(self, *answers, prompt="do the task", **options):
        printed = self.start(**options).say(prompt, *answers)
        self.quit()
        return printed

    @property
    def sent_to_model(self):
        return self._requests.read_text()
