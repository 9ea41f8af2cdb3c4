"""Make a record fit a receiver, and keep it valid OCSF."""

from typing import Any

from collector.model import Json
from dashboard.compliance.exports.ocsf import encode


def shortened(record: Json, longest: int, *, always: bool = False) -> Json:
    """First drop the raw event, and then truncate texts and lists until the record fits."""
    if len(encode(record)) <= longest and not always:
        return record
    record = {name: record[name] for name in record if name not in ("raw_data", "unmapped")}
    metadata, room = record["metadata"] | {"is_truncated": True}, longest
    while len(encode(short := _cut(record, room) | {"metadata": metadata})) > longest and room > 16:
        room //= 2
    return dict(short)


def _cut(value: Any, room: int) -> Any:
    if isinstance(value, dict):
        return {name: _cut(each, room) for name, each in value.items() if name != "email_addr"}
    if isinstance(value, list):
        return [_cut(each, room) for each in value[: room // 64 + 1]]
    return value[:room] if isinstance(value, str) else value
