"""The server's own log, with secrets taken out of every line and traceback."""

import json
import logging
import re
from datetime import UTC, datetime

from collector.policy.secrets import redact

# Our tokens, and the links that stand in for one.
_OURS = re.compile(r"\b(hw[a-z]_|setup/|install/)[\w:-]{20,}")


def without_secrets(text: str) -> str:
    return redact(_OURS.sub(r"\1[redacted]", text))


class TextFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return without_secrets(super().format(record))


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": without_secrets(record.getMessage()),
        }
        if record.exc_info:
            line["exception"] = without_secrets(self.formatException(record.exc_info))
        return json.dumps(line)
