"""Tell a developer who has looked away that Claude is done, or is waiting for them."""

import os
import sys
import time

from collector.tasks.job import Job, Skipped
from collector.tasks.notes import Note

SECONDS = 2
WAITS = ("permission_prompt", "elicitation_dialog", "idle_prompt")
# The words arrive as arguments, so nothing in them is ever read as AppleScript.
APPLESCRIPT = (
    *("-e", "on run argv"),
    *("-e", "display notification (item 2 of argv) with title (item 1 of argv)"),
    *("-e", "end run"),
)


def run(job: Job) -> None:
    note = Note(job.state, "turns", "notify", job.call.get("session_id"))
    if job.event == "UserPromptSubmit":
        note.write({"started": time.time()})
        return
    turn, kind = note.read(), job.call.get("notification_type")
    if job.event == "Stop":
        seconds = round(time.time() - turn.get("started", time.time()))
        if job.answer.refusal or "started" not in turn or seconds < job.settings["after"]:
            return
        note.write({"told": True})
        length = f"{round(seconds / 60)} min" if seconds > 90 else f"{seconds} s"
        _send(job, f"Claude has finished, after {length}")
    elif kind in WAITS and not (kind == "idle_prompt" and turn.get("told")):
        _send(job, "Claude is waiting for you")


def _send(job: Job, text: str) -> None:
    result, said = "done", text
    if job.settings["desktop"]:
        from collector.tasks.processes import Process, path_outside

        title = f"Claude Code in {os.path.basename(job.probe.project)}"
        try:
            command = desktop_command(sys.platform, title, text)
            tool = Process(command, "/", PATH=path_outside(job.probe.project))
            if status := tool.wait(SECONDS).status:
                raise Skipped(f"{tool.name} failed with status {status}")
        except Skipped as cause:
            result, said = "skipped", f"{text}. Skipped the desktop, as {cause}"
    # The server has the webhook, and posts what it finds here.
    job.report(result, said, **({"slack": text} if job.settings["slack"] else {}))


def desktop_command(system: str, title: str, text: str) -> list[str]:
    if system == "darwin":
        return ["osascript", *APPLESCRIPT, title, text]
    return ["notify-send", "--app-name=Hookwatch", "--", title, text]
