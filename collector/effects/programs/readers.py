"""Programs that show or process what files hold."""

from __future__ import annotations

import os

from collector.effects.disk.paths import searched
from collector.effects.programs.hiding_filters import hides_values
from collector.effects.run import Input
from collector.effects.text.limits import joined
from collector.effects.text.marks import (
    BELOW,
    ENVIRONMENT,
    SOME,
    STAR,
    UNKNOWN,
    WILDCARDS,
    has,
    origins,
    unmarked,
)
from collector.effects.text.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Run, Table

# Each of these reads all its operands. The text names the options that take a value.
PLAIN = {
    **dict.fromkeys(("cat", "tac", "nl", "rev", "less", "more", "bat", "batcat", "zcat"), ""),
    **dict.fromkeys(("strings", "xxd", "od", "hexdump", "hd", "base32"), ""),
    **dict.fromkeys(("vi", "vim", "nvim", "view", "nano", "emacs", "ed", "ex"), "-c"),
    **dict.fromkeys(("pv", "envsubst", "pbcopy", "xclip", "xzcat", "bzcat", "zless"), ""),
    **dict.fromkeys(("xmllint", "plutil", "gron", "fx", "json_pp", "json.tool", "pygmentize"), ""),
    **dict.fromkeys(("paste", "comm", "join", "cmp", "sdiff", "column", "fold", "fmt", "pr"), ""),
    **dict.fromkeys(("expand", "iconv", "split", "shuf", "uniq"), ""),
    **dict.fromkeys(("vis", "unvis", "lam", "gzcat", "zmore", "colrm", "ul", "uuencode"), ""),
    "base64": "-i --input -o --output -b --break -w --wrap",  # These are the options of macOS.
    "look": "-t",
    **dict.fromkeys(("head", "tail"), "-n --lines -c --bytes"),
    "cut": "-d --delimiter -f --fields -c --characters -b --bytes",
    "diff": "-x --exclude -I --ignore-matching-lines -L --label",
    "sort": "-k --key -t --field-separator -o --output",
}
EDITORS = frozenset(("vi", "vim", "nvim", "nano", "emacs", "ed", "ex"))
SAME_LINES = frozenset(("cat", "tac", "sort", "uniq", "shuf"))
FILTERS = frozenset(("cat", "head", "tail", "uniq", "cut", "tr", "grep", "egrep", "rg"))
FEWER_LINES = frozenset(("head", "tail"))

GREP_VALUES = """-e --regexp -f --file -m --max-count -A --after-context -B --before-context
    -C --context --include --exclude --exclude-dir --exclude-from -d"""
# Claude Code's `grep` is ugrep.
UGREP_VALUES = f"""{GREP_VALUES} -g --glob --iglob -O --file-extension -t --file-type -N
    --neg-regexp -J -K -M --from --filter"""
RIPGREP_VALUES = f"""{GREP_VALUES} -g --glob --iglob -t --type -T --type-not --type-add -r --replace
    --ignore --ignore-file -M --max-columns --max-depth --max-filesize -j --threads -E --encoding
    --color --colors --sort --sortr"""


def plain(run: Run) -> str:
    options = Options(run.args, PLAIN[run.program])
    paths = options.operands
    if run.program == "base64":
        paths = paths + [path for path in options.values("-i --input") if path[:1] != "-"]
    if run.program in ("sort", "base64"):
        run.files("write", options.values("-o --output"))
    run.files("write", paths if run.program in EDITORS else [], how="change")
    piped = run.stdin.rest() if not paths or {"-", "/dev/stdin"} & set(paths) else ""
    run.stdin = Input(piped)
    output = _read(run, paths)  # First, because the text may be more than can be followed.
    run.stdin = Input(piped)
    text = joined(map(run.contents, paths or "-"))
    if run.program in SAME_LINES:
        return text
    if run.program == "base64" and (options.has("-d -D --decode") or "-d" in run.args):
        return _decoded(text)
    if run.program == "head" and options.has("-c --bytes"):
        return UNKNOWN
    return _some_of(text) if run.program in FEWER_LINES else output


def _read(run: Run, paths: list[str]) -> str:
    """To show only the names of a file's settings is as harmless as to list a folder."""
    if hides_values(run.program, run.args):
        run.files("list", paths)
        return UNKNOWN
    run.files("read", [path for path in paths if not is_own(run, path)], how=run.walker.reading)
    return run.filtered(paths)


def is_own(run: Run, written: str) -> bool:
    """Whether the call itself has spelled out all that the file holds."""
    path = os.path.normpath(run.path(written))
    if path not in run.places.whole or has(path, UNKNOWN + WILDCARDS + BELOW):
        return False
    # The write may be in a branch that is not taken, so what is there now must not matter.
    is_scratch = run.places.zone(run.probe.resolve(path)) == "temp"
    is_empty = not run.probe.may_exist(path) or (is_scratch and path not in run.walker.tested)
    return is_empty and UNKNOWN not in run.places.contents(path)


def _decoded(text: str) -> str:
    import binascii

    try:
        return unmarked(binascii.a2b_base64(text).decode())
    except ValueError:
        return UNKNOWN + origins(text)


def grep(run: Run) -> str | None:
    is_ripgrep = run.program in ("rg", "ag", "ack")
    options = Options(run.args, RIPGREP_VALUES if is_ripgrep else UGREP_VALUES)
    paths = options.operands[not options.has("-e --regexp -f --file") :]
    paths += [value for name, value in options.given if name == "--from"]
    recursive = is_ripgrep or options.has("-r -R --recursive") or "recurse" in options.values("-d")
    globs = options.values("--include -g --glob --iglob")
    if not is_ripgrep:
        endings = [value for name, value in options.given if name in ("-O", "--file-extension")]
        globs += [f"*.{ending}" for ending in ",".join(endings).split(",") if ending.isalnum()]
        recursive |= run.program in ("ug", "ugrep") and not run.stdin.lines
    run.files("read", options.values("-f --file"))
    is_quiet = hides_values(run.program, run.args)
    if not paths and (run.stdin.lines or not recursive):
        if is_quiet:
            return UNKNOWN
        # Leaving a few names out of a whole folder leaves most of it in.
        text = run.stdin.rest()
        return (text or UNKNOWN) if options.has("-v --invert-match") else _some_of(text)
    kind, how = ("list", "") if is_quiet else ("read", run.walker.reading)
    run.files(kind, [path for path in paths or ["."] if not is_own(run, path)], recursive, how)
    for path in paths or ["."]:
        run.files(kind, searched(path, " ".join(globs)))
    return None if is_quiet else run.filtered(paths)


def sed(run: Run) -> str:
    # On macOS, the ending of the backup is a word of its own, as in `-i ''` and `-i .bak`.
    pairs = zip(["", *run.args], run.args, strict=False)
    args = [word for before, word in pairs if word and not _is_backup(before, word)]
    options = Options(list(map(_without_ending, args)), "-e --expression -f --file")
    scripts = options.values("-e --expression -f --file")
    paths = options.operands[not scripts :]
    for command in "\n".join(scripts or options.operands[:1]).splitlines():
        name, blank, path = command.lstrip("0123456789,$").partition(" ")
        if blank and name in ("r", "w"):  # It reads the file into the output, or writes it.
            run.files("read" if name == "r" else "write", [path.strip()])
    if options.has("-i -I --in-place"):
        for path in paths:
            run.write(path, "\n".join([UNKNOWN, *(scripts or options.operands[:1])]), "change")
        return ""
    return _read(run, paths)


def _is_backup(before: str, word: str) -> bool:
    is_in_place = before[:1] == "-" and before[1:].lstrip("Eanrsu") in ("i", "I")
    return is_in_place and word[0] in ".~_" and "/" not in word


def _without_ending(word: str) -> str:
    """What follows the `i` in `-i.safe` is an ending, and no more options."""
    ending = word[1:].lstrip("Eanrsu")
    return "-i" if word[:1] == "-" and ending[:1] in ("i", "I") else word


def awk(run: Run) -> str:
    options = Options(run.args, "-F -v -f --file -i --include", in_order=True)
    operands = options.operands[not options.has("-f --file") :]
    paths = [word for word in operands if not word.partition("=")[1]]
    for call in "".join(options.operands[:1]).split('system("')[1:]:
        script, _, after = call.partition('"')
        run.start_shell(script if after.startswith(")") else script + SOME)
    run.files("write", paths if "inplace" in options.values("-i") else [], how="change")
    return _read(run, paths)


def jq(run: Run) -> str:
    args, rest = [], iter(run.args)
    for word in rest:
        if word in ("--arg", "--argjson", "--rawfile", "--slurpfile"):
            _, value = next(rest, ""), next(rest, "")
            run.files("read", [value] if word.endswith("file") else [])
        else:
            args.append(word)
    options = Options(args, "--indent -L -I -o --output-format -p --input-format")
    operands = options.operands
    script, *paths = operands[operands[:1] in (["e"], ["eval"], ["eval-all"]) :] or [""]
    if options.has("--args --jsonargs"):
        return UNKNOWN
    output = _read(run, paths)
    run.files("write", paths if options.has("-i --inplace") else [], how="change")
    if script.rpartition("|")[2].strip() in ("keys", "length"):
        return UNKNOWN
    return output + ENVIRONMENT * (script in ("env", "$ENV"))


def _some_of(text: str) -> str:
    """What is left of a list of paths when a filter has been over it."""
    lines = f"\n{text}"
    for before, after in (("/", "\n"), ("/", "/\n"), ("\n", "\n"), ("\n", "/\n")):
        lines = lines.replace(f"{before}{STAR}{after}", f"{before}{SOME}{after}")
    return lines[1:] or UNKNOWN


PROGRAMS: Table = {
    **dict.fromkeys(PLAIN, plain),
    **dict.fromkeys(("grep", "egrep", "fgrep", "zgrep", "ug", "ugrep", "rg", "ag", "ack"), grep),
    **dict.fromkeys(("sed", "gsed"), sed),
    **dict.fromkeys(("awk", "gawk", "mawk"), awk),
    **dict.fromkeys(("jq", "yq"), jq),
    "tr": lambda run: run.filtered(),
}
