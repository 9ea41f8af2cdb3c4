"""`osascript`: the shell commands in its AppleScript or JavaScript, and what it asks of Finder."""

import re

from collector.effects.run import ProgramTable, Run
from collector.effects.text.marks import SOME, STAR, UNKNOWN
from collector.effects.text.options import Options

STRING = re.compile(r'"((?:[^"\\]|\\.)*)"', re.DOTALL)
JAVASCRIPT_STRING = re.compile(r"""(?P<quote>["'`])((?:\\.|(?!(?P=quote)).)*)(?P=quote)""", re.S)
# These search the script with each string replaced by its number in angle brackets.
TERM = r"(?:quoted form of\s+)?(?:<\d+>|\w+)"
SHELL = re.compile(
    r"\b(?:do shell script|do script|write text|keystroke|doshellscript|doscript)"
    rf"[\s(]*({TERM}(?:\s*[&+]\s*{TERM})*)"
)
ASSIGNMENT = re.compile(r"\b(?:set|var|let|const) (\w+)\s*(?:to|=)\s*<(\d+)>\s*(?:;|$)", re.M)
READ = re.compile(r"\bread[\s(]+(?:posix file|file|alias|path)?[\s(]*<(\d+)>")
DELETE = re.compile(r"\bdelete\b(.*)|\bmove\b(.*)\bto (?:the )?trash")
ENDS_SESSION = re.compile(r"\b(?:shut ?down|restart|log ?out)\b|«event aevt(?:shut|rest|rlgo)»")
FOLDERS = {
    **{
        f"{name} folder": name.title()
        for name in "documents downloads pictures movies music".split()
    },
    "desktop": "Desktop",
    "library folder": "Library",
    "home": "",
}


def osascript(run: Run) -> str:
    options = Options(run.args, "-e -l -s", in_order=True)
    code = "\n".join(options.values("-e")) or run.contents([*options.operands, "-"][0])
    run.check_download(code)
    is_javascript = "javascript" in "".join(options.values("-l")).lower()
    strings: list[str] = []

    def number(found: re.Match[str]) -> str:
        strings.append(re.sub(r"\\(.)", r"\1", found.groups()[-1].replace("\\n", "\n")))
        return f"<{len(strings) - 1}>"

    outline = (JAVASCRIPT_STRING if is_javascript else STRING).sub(number, code.replace("<", "< "))
    strings = [string.replace("< ", "<") for string in strings]
    outline = outline.lower()
    texts = {f"<{at}>": string for at, string in enumerate(strings)}
    texts |= {name: strings[int(at)] for name, at in ASSIGNMENT.findall(outline)}

    outputs = [run.start_shell(_joined(terms, texts)) for terms in SHELL.findall(outline)]
    run.files("read", [_path(run, strings[int(at)]) for at in READ.findall(outline)])
    if {"finder", "system events", "loginwindow"} & {string.lower() for string in strings}:
        _follow_finder(run, outline, strings)
    return UNKNOWN + "".join(outputs)


def _joined(expression: str, texts: dict[str, str]) -> str:
    terms = (term.strip() for term in re.split("[&+]", expression))
    return "".join(texts.get(term.rpartition(" ")[2], SOME) for term in terms)


def _path(run: Run, written: str) -> str:
    """A path may start at the home, or be in the old form, as in `Macintosh HD:Users:ada`."""
    if ":" in written and "/" not in written:
        return "/" + written.partition(":")[2].replace(":", "/")
    return run.scope.get("HOME") + written[1:] if written.startswith("~") else written


def _follow_finder(run: Run, outline: str, strings: list[str]) -> None:
    home = run.scope.get("HOME")
    if ENDS_SESSION.search(outline):
        run.operation("shut-down")
    if re.search(r"\bempty\b.*\btrash\b", outline):
        run.files("delete", [f"{home}/.Trash"], recursive=True)
    for subject in map("".join, DELETE.findall(outline)):
        if "login item" in subject:
            continue
        # In `file "a" of folder "b" of home`, the outermost comes last.
        names = [_path(run, strings[int(at)]) for at in re.findall(r"<(\d+)>", subject)][::-1]
        bases = [f"{home}/{folder}" for words, folder in FOLDERS.items() if words in subject]
        is_absolute = "".join(names[:1]).startswith("/")
        path = "/".join(names if is_absolute else [*(bases[:1] or [UNKNOWN]), *names])
        is_all = re.search(r"\b(?:every|items|files|contents)\b", subject)
        run.files("delete", [f"{path}/{STAR}" if is_all else path], recursive=True)


PROGRAMS: ProgramTable = {"osascript": osascript}
