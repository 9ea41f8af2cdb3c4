"""Run a server's commands in forks of one process, which loads Django only once."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path


class PreloadedCommands:
    def __init__(self, network, folder, env):
        self._lock = threading.Lock()
        self._process = subprocess.Popen(
            network.wrap(sys.executable, "-P", __file__),
            cwd=folder,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, *arguments, stdin=""):
        arguments = list(map(str, arguments))
        with self._lock, tempfile.TemporaryDirectory() as folder:
            streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
            streams[0].write_text(stdin)
            print(json.dumps([arguments, streams], default=str), file=self._process.stdin)
            self._process.stdin.flush()
            status = int(self._process.stdout.readline())
            output = (each.read_text() for each in streams[1:])
            return subprocess.CompletedProcess(arguments, status, *output)

    def close(self):
        self._process.communicate()


def _serve():
    sys.path.insert(0, str(Path(__file__).parents[2]))
    os.environ["DJANGO_SETTINGS_MODULE"] = "dashboard.settings"
    import django
    from django.core.management import load_command_class

    from dashboard.main import main

    django.setup()
    for name in ("export", "invite", "policy"):
        load_command_class("dashboard.server", name)
    for request in sys.stdin:
        sys.argv[1:], streams = json.loads(request)
        if not (child := os.fork()):
            for descriptor, path in enumerate(streams):
                os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), descriptor)
            sys.exit(main())
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    _serve()
