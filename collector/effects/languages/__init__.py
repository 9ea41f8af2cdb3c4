"""Code in other languages, read for its calls on files, processes and the network.

Each language is a table. To teach it a call, add the call's name to the line of its action.
"""

from __future__ import annotations

from collector.effects.languages.process import Process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Run


def follow(run: Run, language: str, code: str, arguments: list[str]) -> None:
    table = __import__(f"{__name__}.{language}", fromlist=["LANGUAGE"])
    Process(run, table.LANGUAGE, arguments).follow(code)
