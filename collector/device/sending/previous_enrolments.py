"""Send the events that `ownership` set aside, each with its own token and to its own server."""

import shutil
import time
from contextlib import closing, suppress

from collector.device import EXPECTED_ERRORS, DeviceError, describe_error
from collector.device.api import Server, ServerError
from collector.device.health import reports
from collector.device.sending.backoff import log_failure
from collector.device.sending.ownership import owner_of, previous_states
from collector.device.sending.uploader import Uploader
from collector.device.state import Enrolment, State

RETRY_SECONDS = 300


def deliver(state: State, only_to: str = "") -> list[str]:
    """Send what can be sent. Return a message for each enrolment whose events could not be."""
    if not previous_states(state):
        return []
    failures = []
    with state.locked("earlier"):
        for aside in previous_states(state):
            if only_to and getattr(owner_of(aside), "server", "") != only_to:
                continue
            try:
                _send_all(aside, state)
            except EXPECTED_ERRORS as error:
                failures.append(
                    f"{_describe(aside)} {describe_error(error)} Or delete that folder."
                )
            else:
                shutil.rmtree(aside.root)
    return failures


def keep_delivering(state: State, _: Server) -> None:
    """This runs in a thread of its own, because a previous server may never answer."""
    while failures := deliver(state):
        log_failure(DeviceError(" ".join(failures)))
        time.sleep(RETRY_SECONDS)


def describe_unsent(state: State) -> list[str]:
    return [_describe(aside) for aside in previous_states(state)]


def _describe(aside: State) -> str:
    if owner := owner_of(aside):
        return f"Events of {owner.person} for {owner.server} wait in {aside.root}."
    return f"Events of an unknown enrolment wait in {aside.root}."


def _send_all(aside: State, state: State) -> None:
    old, new = owner_of(aside), owner_of(state)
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
