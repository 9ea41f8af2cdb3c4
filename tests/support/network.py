import os
import shutil
import socket
import subprocess
from contextlib import AbstractContextManager


class Network(AbstractContextManager):
    """Where a test's processes run: a loopback-only namespace if asked for and possible."""

    def __init__(self, private=False):
        self.prefix = []
        self._holder = None
        if private and shutil.which("unshare") and shutil.which("nsenter"):
            self._isolate()

    def _isolate(self):
        is_root = os.geteuid() == 0
        hold = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && echo up && exec cat'
        self._holder = subprocess.Popen(
            ["unshare", "--net", *([] if is_root else ["--map-root-user"]), "sh", "-c", hold],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        if self._holder.stdout.readline():
            as_user = [] if is_root else ["--user", "--preserve-credentials"]
            self.prefix = [shutil.which("nsenter"), "-t", str(self._holder.pid), "--net", *as_user]

    def wrap(self, *command):
        return [*self.prefix, *map(str, command)]

    def __exit__(self, *error):
        if self._holder:
            self._holder.communicate()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
