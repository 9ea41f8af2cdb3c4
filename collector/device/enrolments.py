"""Change a device's enrolment, and keep its unsent events with the enrolment that made them.

Each previous enrolment gets a small state folder under `earlier/`, with its own `device.json` and
outbox. Its events go with its own token to its own server, until that has confirmed all of them.
"""

import os
import shutil
import time
from contextlib import closing, suppress
from dataclasses import replace

from collector.device import EXPECTED_ERRORS, DeviceError, describe_error, log_failure, managed
from collector.device.api import Server, ServerError
from collector.device.health import reports, sessions
from collector.device.sending import inbox
from collector.device.sending.outbox import Outbox, repair, send_finding
from collector.device.sending.transcripts import Transcripts
from collector.device.sending.uploader import Uploader, enqueue
from collector.device.state import Enrolment, State

FOLDER = "earlier"
WRITING_SECONDS = 5  # A newer record may be one that a hook is still writing.
RETRY_SECONDS = 300


def follow_managed(state: State) -> None:
    """Match the user's enrolment to what root installed. Events wait until there is a token."""
    if not (installed := managed.of(state)):
        return
    state.create()
    names = "server python hook_key program ca_file proxy client allows_commands".split()
    local = {name: getattr(installed, name) for name in names}
    local["managed_files"] = [installed.settings_file]
    key = installed.policy_key
    with state.locked("spool"), state.locked("enrolment"):
        keys = (key, *installed.former_keys)
        if is_new := not state.is_enrolled or state.enrolment().policy_key not in keys:
            if state.is_enrolled:  # Root has moved the machine to another server.
                report_move(state, installed.server)
                moved_at = (state.managed_spools / managed.FILE_NAME).stat().st_mtime_ns
                set_aside(state, before=moved_at)
            new = Enrolment(token="", person="", policy_key=key, settings_files=[], **local)
            state.save_enrolment(new)
    if is_new:
        sessions.ignore_existing(state)
    elif not local.items() <= vars(state.enrolment()).items():
        state.change_enrolment(**local)


def report_move(state: State, server: str) -> None:
    """Otherwise the earlier server would count this machine as a device for ever."""
    if (old := state.find_enrolment()) and old.token and old.server != server:
        with suppress(*EXPECTED_ERRORS):
            send_finding(state, "uninstalled", "The machine was enrolled with another server.")


def set_aside(state: State, before: int | None = None) -> None:
    """Move the events made `before` that time, in nanoseconds, to a folder of their own.

    The caller holds the spool's lock. If the enrolment is missing or damaged, their owner is
    unknown, so they are kept but never sent.
    """
    repair(state)
    inbox.adopt_abandoned(state, after_seconds=WRITING_SECONDS)
    with closing(Outbox(state)) as outbox:
        enqueue(state, outbox, Transcripts(state, outbox), inbox.waiting(state, before))
        state.history_file.unlink(missing_ok=True)  # It names that person's sessions and projects.
        if not len(outbox):
            return
    aside = State(state.root / FOLDER / str(time.time_ns()))
    (aside.spool / "new").mkdir(parents=True)
    if owner := state.find_enrolment():
        aside.save_enrolment(replace(owner, redis=""))  # The Redis library may be removed.
    os.replace(state.outbox_file, aside.outbox_file)


def _previous_states(state: State) -> list[State]:
    outboxes = sorted(state.root.glob(f"{FOLDER}/*/spool/outbox.sqlite3"))
    return [State(outbox.parents[1]) for outbox in outboxes]


def deliver_previous(state: State, only_to: str = "") -> list[str]:
    """Send what can be sent. Return a message for each enrolment whose events could not be."""
    if not _previous_states(state):
        return []
    failures = []
    with state.locked("earlier"):
        for aside in _previous_states(state):
            if only_to and getattr(aside.find_enrolment(), "server", "") != only_to:
                continue
            try:
                _send_all(aside, state)
            except EXPECTED_ERRORS as error:
                cause = describe_error(error)
                failures.append(f"{_describe(aside)} {cause} Or delete that folder.")
            else:
                shutil.rmtree(aside.root)
    return failures


def keep_delivering(state: State, _: Server) -> None:
    """This runs in a thread of its own, because a previous server may never answer."""
    while failures := deliver_previous(state):
        log_failure(DeviceError(" ".join(failures)))
        time.sleep(RETRY_SECONDS)


def describe_unsent(state: State) -> list[str]:
    return [_describe(aside) for aside in _previous_states(state)]


def _describe(aside: State) -> str:
    if owner := aside.find_enrolment():
        return f"Events of {owner.person} for {owner.server} wait in {aside.root}."
    return f"Events of an unknown enrolment wait in {aside.root}."


def _send_all(aside: State, state: State) -> None:
    old, new = aside.find_enrolment(), state.find_enrolment()
    if not old:
        raise DeviceError(f"If they are yours, copy {state.enrolment_file} into that folder.")
    uploader = Uploader(aside)
    with closing(uploader.outbox):
        try:
            uploader.send_all()
        except ServerError as error:  # If the same person has enrolled again, use their new token.
            if not (error.is_permanent and new and _is_same_owner(old, new)):
                raise
            uploader.server.token = new.token
            uploader.send_all()
            return
    if not new or new.device_id != old.device_id:
        with suppress(ServerError):  # Its last event also says that it left.
            reports.report(aside, uploader.server, uninstalled=True)


def _is_same_owner(old: Enrolment, new: Enrolment) -> bool:
    """Another server can take over an address, so the key must be the same too."""
    shares_key = bool({old.policy_key, old.trusted_key} & {new.policy_key, new.trusted_key})
    is_same_person = (old.person, old.server) == (new.person, new.server) and shares_key
    return is_same_person or old.device_id == new.device_id
