"""Actions that run a command, or more code."""

import re

from collector.effects.languages.process import FunctionCall
from collector.effects.languages.values import Value, flattened
from collector.effects.run import Input
from collector.effects.text.marks import ORIGINS, SOME, UNKNOWN
from collector.shell import TOO_DEEP, ShellError
from collector.shell.braces import TOO_MANY

INTERACTIVE_SHELL = re.compile(r"(\S*/)?(ba|da|z|k)?sh( -i)?( \d?[<>]&\s?\S+)*")
UNKNOWN_PART = re.compile(f"[{UNKNOWN}{ORIGINS}]+")


def command(call: FunctionCall) -> str:
    """The first argument is a line for the shell, or a list of words."""
    given = call.value(0, "args", "cmd")
    return _start(call, flattened([given]), is_line=given.items is None)


def program(call: FunctionCall) -> str:
    """The arguments are the words, unless there is only one."""
    words = flattened(call.given)
    return _start(call, words, is_line=len(words) == 1 or call.is_on("shell"))


def evaluate(call: FunctionCall) -> None:
    call.process.follow(call.text(0))


def fork(call: FunctionCall) -> None:
    call.process.seen.add("fork")


def _start(call: FunctionCall, words: list[str], is_line: bool) -> str:
    run, scope, stdin = call.run, call.run.scope, call.run.stdin
    if words and (is_line or words[-2:-1] == ["-c"]) and UNKNOWN_PART.fullmatch(words[-1]):
        run.check_download(words[-1])
    # An unknown part counts as a plain name, so that it alone stops nothing.
    words = [UNKNOWN_PART.sub(SOME, word) for word in words]
    if not words or words[0] == SOME:
        return UNKNOWN
    if "input" not in call.options and INTERACTIVE_SHELL.fullmatch(" ".join(words)):
        call.process.seen.add("shell")
    run.move_to(call.options.get("cwd", Value(".")).text.replace(UNKNOWN, SOME))
    for setting in call.option("env").items or []:
        call.process.export(setting.key, setting.text)
    run.stdin = Input(call.option("input").text)
    shell, depth = run.shell, run.shell.depth

    def start() -> str:
        return run.start_shell(" ".join(words)) if is_line else run.start(words)

    try:
        return start()
    except ShellError as error:
        if str(error) in (TOO_DEEP, TOO_MANY):
            raise
        # The syntax error may come only from the unknown parts of the line, so step over it.
        shell.depth, run.shell = depth, shell.tolerant()
        return start()
    finally:
        run.scope, run.stdin, run.shell = scope, stdin, shell
