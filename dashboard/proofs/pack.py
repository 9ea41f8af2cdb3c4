"""What the writer and the verifier of an evidence pack agree on. See docs/evidence.md."""

from collections import OrderedDict
from collections.abc import Mapping
from typing import Any, TypedDict

VERSION = 1

MANIFEST, SIGNATURE, KEYS = "manifest.json", "manifest.sig", "keys.json"
CHECKPOINT, PROOF, ENTRIES = "checkpoint.txt", "proof.txt", "entries.jsonl"
MANIFEST_TITLE = "hookwatch evidence manifest v1"

ERASED, PRUNED, PUBLISHED = "trail.erased", "trail.pruned", "policy.published"

REMEMBERED_ACTIONS = 100_000
_BEFORE_SALT, _BEFORE_BODY, _BEFORE_ERASURE = b',"salt":"', b'","event":', b',"erased_by":'
_DECISION_FIELDS = ("verdict", "rules", "severity")

Values = Mapping[str, list[str]]
Period = TypedDict("Period", {"from": int | None, "to": int | None})  # In milliseconds.


class SignedFile(TypedDict):
    bytes: int
    sha256: str


class Manifest(TypedDict):
    """The keys of manifest.json that the verifier reads."""

    v: int
    period: Period
    filters: Mapping[str, str | list[str]]
    selector: dict[str, Values] | None  # The arguments of `Selector`, if headers can be filtered.
    range: list[int]
    files: dict[str, SignedFile]


def policy_file(version: int) -> str:
    return f"policies/{version}.json"


def entry_line(header: bytes, salt: bytes, body: bytes, erased_by: int | None) -> bytes:
    """The header's fields, and then the body exactly as it was hashed."""
    if erased_by is not None:
        return b"%s%s%d}\n" % (header[:-1], _BEFORE_ERASURE, erased_by)
    return b"".join((header[:-1], _BEFORE_SALT, salt.hex().encode(), _BEFORE_BODY, body, b"}\n"))


def split_line(line: bytes) -> tuple[bytes, bytes, bytes, int | None]:
    """The reverse of `entry_line`. A line that is only a header has no salt and no body."""
    header, has_body, rest = line.partition(_BEFORE_SALT)
    if has_body:
        salt, _, body = rest.partition(_BEFORE_BODY)
        return header + b"}", bytes.fromhex(salt.decode()), body[:-2], None
    header, is_erased, erasure = line[:-2].partition(_BEFORE_ERASURE)
    return header + b"}", b"", b"", int(erasure) if is_erased else None


class Selector:
    """A filter on headers. It says which bodies a complete pack must have."""

    def __init__(self, only: Values, never: Values) -> None:
        self._only = {field: set(values) for field, values in only.items()}
        self._never = {field: set(values) for field, values in never.items()}
        # Most entries have no verdict, and a filter such as "not allowed" must not match them.
        self._needs_verdict = any(field in _DECISION_FIELDS for field in never)
        self._actions: OrderedDict[str, None] = OrderedDict()

    def wants(self, header: Mapping[str, Any]) -> bool:
        """Whether an entry matches, or belongs to an action that did. Pass entries in order."""
        if not self._only and not self._never:
            return True
        if not self.matches(header):
            return any(action in self._actions for action in header["action"])
        for action in header["action"]:
            self._actions[action] = None
            if len(self._actions) > REMEMBERED_ACTIONS:
                self._actions.popitem(last=False)
        return True

    def matches(self, header: Mapping[str, Any]) -> bool:
        def has(field: str, values: set[str]) -> bool:
            return not values.isdisjoint(header[field] if field == "rules" else [header[field]])

        return (
            all(has(*each) for each in self._only.items())
            and not any(has(*each) for each in self._never.items())
            and (not self._needs_verdict or bool(header["verdict"]))
        )
