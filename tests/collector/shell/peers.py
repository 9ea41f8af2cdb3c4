"""What `bash -n` and shfmt make of a script, and how that compares with our parser."""

import json
import subprocess
from enum import Enum

from collector.shell import ShellError
from collector.shell.syntax import Text
from tests.collector.shell.trees import simple_commands


class Outcome(Enum):
    SAME = "bash accepts it, and shfmt finds the same commands"
    ONLY_BASH = "bash accepts it as we do, but shfmt refuses it"
    FALSE_COMMENT = "bash accepts it as we do, but shfmt starts a comment within a word"
    BOTH_REFUSE = "bash refuses it as we do"
    AMBIGUOUS = "we refuse it on purpose, as bash can read it in two ways"
    WE_REFUSE = "FAULT: we refuse what bash accepts"
    WE_ACCEPT = "FAULT: we accept what bash refuses"
    DIFFERENT = "FAULT: shfmt finds other commands"

    @property
    def is_fault(self):
        return self.value.startswith("FAULT")


def compare(source):
    try:
        ours = our_commands(source)
    except ShellError as error:
        if not bash_accepts(source):
            return Outcome.BOTH_REFUSE
        return Outcome.AMBIGUOUS if "two ways" in str(error) else Outcome.WE_REFUSE
    if not bash_accepts(source):
        return Outcome.WE_ACCEPT
    if not (nodes := shfmt_nodes(source)):
        return Outcome.ONLY_BASH
    if ours == sorted(filter(None, map(_command, nodes))):
        return Outcome.SAME
    return Outcome.FALSE_COMMENT if _has_false_comment(source, nodes) else Outcome.DIFFERENT


def is_checked_alike(source):
    """Bash puts off reading backticks and here-documents; we do not check tests or arithmetic."""
    return not any(mark in source for mark in ("`", "<<end", "<<-", "[[", "for (("))


def bash_accepts(source):
    command = ["bash", "--norc", "-O", "extglob", "-n"]
    result = subprocess.run(command, input=source.encode(), capture_output=True)
    # A fault within `[[ ]]` is reported, but leaves the status at 0.
    complaints = [line for line in result.stderr.splitlines() if b"warning:" not in line]
    return result.returncode == 0 and not complaints


def our_commands(source):
    """Each simple command's program (empty if it is not plain text) and its number of words."""
    found = []
    for command in simple_commands(source):
        match command.words:
            case [[Text(quoted=False, value=program)], *arguments]:
                found.append((program, 1 + len(arguments) + len(command.declared)))
            case [_, *arguments]:
                found.append(("", 1 + len(arguments) + len(command.declared)))
    return sorted(found)


def shfmt_nodes(source):
    """Every node of shfmt's tree. There are none if it refuses the script."""
    command = ["shfmt", "--language-dialect", "bash", "--to-json"]
    result = subprocess.run(command, input=source.encode(), capture_output=True)
    nodes = []
    if result.returncode == 0:
        json.loads(result.stdout, object_hook=lambda node: nodes.append(node) or node)
    return nodes


def _command(node):
    match node:
        case {"Type": "CallExpr", "Args": [{"Parts": parts}, *arguments]}:
            return _plain(parts), 1 + len(arguments)
        case {"Type": "DeclClause", "Variant": {"Value": program}}:
            return program, 1 + len(node.get("Args", ()))
        case {"Type": "LetClause", "Exprs": arguments}:
            return "let", 1 + len(arguments)
    return None


def _has_false_comment(source, nodes):
    """As in `sed s#a#"$b"#`, which shfmt 3.6 ends at the quote."""
    comments = (node["Hash"]["Offset"] for node in nodes if "Hash" in node)
    written = source.encode()
    return any(at and written[at - 1] in b"\"'`" for at in comments)


def _plain(parts):
    text = "".join(part["Value"] if part["Type"] == "Lit" else "\\" for part in parts)
    return "" if "\\" in text else text
