"""Code in other languages, read for its calls on files, processes and the network.

Each language is a table. To teach it a call, add the call's name to the line of its action.
"""

from __future__ import annotations

from collector.effects.languages.process import Process
from collector.effects.marks import CREDENTIAL, UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.interpreter.run import Run


def follow(run: Run, language: str, code: str, arguments: list[str], prints: bool = False) -> str:
    """Give what the code prints. With `prints`, that includes its result, as for `node -p`."""
    table = __import__(f"{__name__}.{language}", fromlist=["LANGUAGE"])
    process = Process(run, table.LANGUAGE, arguments)
    result = process.follow(code)
    process.show([result] if prints else [])
    return UNKNOWN + CREDENTIAL * ("credential" in process.seen)
