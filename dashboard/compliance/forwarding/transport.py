"""What the two protocols share."""

from dashboard.compliance.forwarding.models import Forwarder
from dashboard.trail import keys

TIMEOUT_SECONDS = 30


class Undelivered(Exception):
    """Nothing is ever skipped: the same entries are sent again."""

    def __init__(self, message: str, *, wait: int = 0, blames_records: bool = False) -> None:
        super().__init__(message)
        self.wait, self.blames_records = wait, blames_records


def secret_of(forwarder: Forwarder) -> str:
    return keys.unseal(forwarder.sealed) if forwarder.sealed else ""
