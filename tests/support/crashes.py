"""Kill a server's command with SIGKILL just before each step that outlasts its process.

The functions here run inside `Server.shell`. Each attempt is a fork, so Django is loaded once.
"""

import io
import os
import signal
import sys
import tempfile
import traceback
from pathlib import Path

from django.core.management import call_command
from django.db import connection


def run(*command):
    call_command(*command, stdout=io.StringIO())


def crashes(*command, each_migration=False):
    """Run a command until it finishes, killing it at the first step that it has not died at yet.

    Yields that step after each kill. Steps are told apart by the code that leads to them, and
    with `each_migration` also by the migration that they belong to.
    """
    met = set()
    while True:
        connection.close()
        with tempfile.TemporaryFile("w+") as note:
            if not (child := os.fork()):
                _attempt(command, met, note, each_migration)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            note.seek(0)
            step = note.read()
        if status == 0:
            return
        assert status == -signal.SIGKILL, step
        met.add(step)
        yield step


def _attempt(command, met, note, each_migration):
    def reach(what):
        frames = [frame for frame, _ in traceback.walk_stack(sys._getframe())]
        places = [f"{frame.f_code.co_name}:{frame.f_lineno}" for frame in frames]
        if each_migration:
            places += [
                str(frame.f_locals["migration"])
                for frame in frames
                if frame.f_code.co_name == "apply_migration"
            ]
        if (step := " ".join([what, *places])) not in met:
            print(step, end="", file=note, flush=True)
            os.kill(os.getpid(), signal.SIGKILL)

    def on_file(event, arguments):
        if event == "os.rename":
            reach(f"write {Path(arguments[1]).name}")
        elif event == "os.remove" and os.path.exists(arguments[0]):
            reach(f"remove {Path(arguments[0]).suffix}")

    def on_statement(execute, sql, *rest):
        is_write = sql.startswith(("INSERT", "UPDATE", "DELETE", "CREATE", "ALTER", "DROP"))
        if is_write and not connection.in_atomic_block:
            reach("statement")
        return execute(sql, *rest)

    commit = connection.commit
    connection.commit = lambda: (reach("commit"), commit())
    connection.execute_wrappers.append(on_statement)
    sys.addaudithook(on_file)
    try:
        run(*command)
    except BaseException:
        print(traceback.format_exc(), file=note, flush=True)
        os._exit(1)
    os._exit(0)
