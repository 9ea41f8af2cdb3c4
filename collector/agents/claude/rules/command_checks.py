"""Find the mistakes in a command hook's command line."""

import re
import shlex
from collections.abc import Iterator

from collector.model import Json

Faults = Iterator[tuple[str, str]]  # Each is a field and a message.

RUNNERS = "sh bash zsh node deno bun tsx npx python python3 uv uvx ruby perl php source . env exec"
_SCRIPT = re.compile(r"[\w.][\w./-]*\.(?:sh|bash|py|[cm]?[jt]s|rb|pl|php)")
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*\"""", re.DOTALL)
_FOLDER = re.compile(r"\$\{?(CLAUDE_PROJECT_DIR|CLAUDE_PLUGIN_\w+)")


def command_faults(hook: Json) -> Faults:
    command = hook["command"]
    if "args" in hook:
        words = [command, *hook["args"]]
        yield from _exec_form_faults(words)
    else:
        try:
            words = _words(command)
        except ValueError:
            yield "command", "A quote is not closed. Close it."
            return
        if _FOLDER.search(_QUOTED.sub("", command)):
            cure = 'Put it in double quotes: "$CLAUDE_PROJECT_DIR"/…'
            yield "command", f"A folder with a blank in its name would split the path. {cure}"
    if "CLAUDE_PLUGIN_" in " ".join(words):
        yield "command", "Only a plugin's own hooks have its folder. Give the script's full path."
    if "/dev/stdin" in " ".join(words):
        yield "command", "On Linux a hook cannot open /dev/stdin. Read standard input itself."
    if script := _relative_script(words):
        cure = f'Write "$CLAUDE_PROJECT_DIR"/{script.removeprefix("./")}, or its full path.'
        yield "command", f"{script} is not found once Claude has run cd. {cure}"


def _words(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    return list(lexer)


def _exec_form_faults(words: list[str]) -> Faults:
    if re.match(r"[^\s/]+\s", words[0]):
        yield "command", "With arguments, the command is one program's name. Move the rest there."
    if any(word.startswith(("~/", "$HOME/", "${HOME}/", "$CLAUDE_PROJECT_DIR/")) for word in words):
        cure = "Write ${CLAUDE_PROJECT_DIR}, or put the whole line in the command."
        yield "args", f"With arguments there is no shell, so ~ and $NAME are not expanded. {cure}"


def _relative_script(words: list[str]) -> str:
    """The first program, or script given to one, that is looked for in the working directory."""
    program = ""
    for word in words:
        if not word.strip(";&|()"):
            program = ""
        elif not program and word == "cd":
            return ""
        elif not program and not re.match(r"\w+=", word):
            program = word.rpartition("/")[2]
            if re.match(r"[\w.][\w.-]*/", word):
                return word
        elif program in RUNNERS.split() and (_SCRIPT.fullmatch(word) or word[:2] == "./"):
            return word
        elif program and "/" in word:
            program = "its arguments"  # The script has been named.
    return ""
