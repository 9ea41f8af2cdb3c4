"""Run the server's or a device's commands in forks of one process, which imports only once."""

import compileall
import gc
import json
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path


class PreloadedCommands:
    def __init__(self, network, folder, env, side="server"):
        self._lock = threading.Lock()
        self._process = subprocess.Popen(
            network.wrap(sys.executable, "-P", __file__, side),
            cwd=folder,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, *arguments, stdin="", folder=".", env=None):
        arguments = list(map(str, arguments))
        with self._lock, tempfile.TemporaryDirectory() as pipes:
            streams = [Path(pipes, name) for name in ("stdin", "stdout", "stderr")]
            streams[0].write_text(stdin)
            request = json.dumps([arguments, streams, folder, env], default=str)
            print(request, file=self._process.stdin)
            self._process.stdin.flush()
            status = int(self._process.stdout.readline())
            output = (each.read_text() for each in streams[1:])
            return subprocess.CompletedProcess(arguments, status, *output)

    def close(self):
        self._process.communicate()


def _load_server():
    os.environ["DJANGO_SETTINGS_MODULE"] = "dashboard.settings"
    import django
    from django.core.management import load_command_class

    from dashboard.main import main

    django.setup()
    for name in ("export", "invite", "policy"):
        load_command_class("dashboard.server", name)
    return main


def _load_device():
    from collector import agents
    from collector.cli import runtime
    from collector.cli.main import VERBS, main
    from collector.policy.packs import default_policy
    from collector.policy.schema import validate_enforceable

    compileall.compile_dir(runtime.PACKAGE, quiet=2)  # As pip does, so that enrolment need not.
    for verb in VERBS:
        __import__(f"collector.cli.{verb}")
    for job in (agents.capture, agents.local):
        job()
    validate_enforceable(default_policy())  # It compiles the patterns that each command needs.
    return main


def _serve(side):
    sys.path.insert(0, str(Path(__file__).parents[2]))
    main = {"server": _load_server, "device": _load_device}[side]()
    gc.freeze()
    for request in sys.stdin:
        sys.argv[1:], streams, folder, env = json.loads(request)
        if not (child := os.fork()):
            os.chdir(folder)
            if env is not None:
                os.environ.clear()
                os.environ.update(env)
            for descriptor, path in enumerate(streams):
                os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), descriptor)
            sys.exit(main())
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    _serve(sys.argv[1])
