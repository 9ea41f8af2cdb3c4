"""Hold a session whose conversation has a secret that the model has not yet been sent.

The output of a failed call cannot be replaced. A hook on PostToolBatch can end the turn before it
is sent, but it stays in the conversation, and the next prompt or compaction would send it. So those
are refused as well, until the developer says what is to be done.
"""

from __future__ import annotations

import os
from binascii import crc32

from collector.tasks.notes import Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.tasks.job import Job, Json

# A prompt must start with one. A background task's output arrives as a prompt too, inside a tag.
REWOUND, SEND = "I have rewound", "Send it anyway"


def hold(job: Job, found: str, secrets: list[str]) -> bool:
    """Hold the session, unless the developer has already let all of these secrets through."""
    checksums = {crc32(secret.encode(errors="replace")) & 0xFFFF for secret in secrets}
    if checksums <= _sent(job).read().get("checksums", set()):
        return False
    if not (note := _held(job.state, job.call)):
        return False
    earlier = note.read().get("checksums", set())
    return note.write({"found": found, "checksums": checksums | earlier})


def why_held(state: str, call: Json) -> str:
    """What the developer is told, or the empty string if the session is not held."""
    note = _held(state, call)
    if not (held := note.read() if note else {}):
        return ""
    return (
        "Hookwatch stopped this session, because the output of a failed call holds "
        f"{held['found']}. Claude Code lets no hook mask that output, and would send it to the "
        "model with the rest of the conversation. To go on, do one of these:\n"
        "- Run /clear, to start a new conversation.\n"
        f'- Run /rewind, go back to before that call, and start your prompt with "{REWOUND}".\n'
        f'- If the model may see it, start your prompt with "{SEND}".'
    )


def refuse_while_held(job: Job) -> None:
    if not ((note := _held(job.state, job.call)) and (held := note.read())):
        return
    prompt = str(job.call.get("prompt", "")).lstrip(' \n"').lower()
    if prompt.startswith(SEND.lower()):
        sent = _sent(job)
        sent.write({"checksums": held["checksums"] | sent.read().get("checksums", set())})
        job.report("found", f"The developer let the model see {held['found']}")
    elif prompt.startswith(REWOUND.lower()):
        job.report("done", f"The developer says that {held['found']} was rewound")
    else:
        job.answer.refusal = why_held(job.state, job.call)
        job.report("held", f"Refused to send a conversation that holds {held['found']}")
        return
    os.unlink(note.path)


def _held(state: str, call: Json) -> Note | None:
    """Its name is the session's id, so that a shell can look for it without starting Python."""
    session = str(call.get("session_id"))
    if not session.replace("-", "").isalnum():
        return None
    note = Note(state, "held", session)
    note.path = f"{state}/held/{session}"
    return note


def _sent(job: Job) -> Note:
    return Note(job.state, "turns", "sent", job.call.get("session_id"))
