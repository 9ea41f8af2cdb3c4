"""Programs that show or process what files hold."""

from __future__ import annotations

from collector.effects.marks import SOME, STAR, UNKNOWN
from collector.effects.options import Options
from collector.effects.places import searched

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Run, Table

# Each of these reads all its operands. The text names the options that take a value.
PLAIN = {
    **dict.fromkeys(("cat", "tac", "nl", "rev", "less", "more", "bat", "batcat", "zcat"), ""),
    **dict.fromkeys(("strings", "xxd", "od", "hexdump", "hd", "base32", "base64"), ""),
    **dict.fromkeys(("vi", "vim", "nvim", "view", "nano", "emacs", "ed", "ex"), ""),
    **dict.fromkeys(("paste", "comm", "join", "cmp", "sdiff", "column", "fold", "fmt", "pr"), ""),
    **dict.fromkeys(("expand", "iconv", "split", "shuf", "uniq"), ""),
    **dict.fromkeys(("head", "tail"), "-n --lines -c --bytes"),
    "cut": "-d --delimiter -f --fields -c --characters -b --bytes",
    "diff": "-x --exclude -I --ignore-matching-lines -L --label",
    "sort": "-k --key -t --field-separator -o --output",
}
SAME_LINES = frozenset(("cat", "tac", "sort", "uniq", "shuf"))
FEWER_LINES = frozenset(("head", "tail"))

GREP_VALUES = """-e --regexp -f --file -m --max-count -A --after-context -B --before-context
    -C --context --include --exclude --exclude-dir --exclude-from -d"""
RIPGREP_VALUES = f"""{GREP_VALUES} -g --glob --iglob -t --type -T --type-not --type-add -r --replace
    --ignore --ignore-file -M --max-columns --max-depth --max-filesize -j --threads -E --encoding
    --color --colors --sort --sortr"""
# With these, a search shows nothing of what a file holds.
GREP_QUIET = "-q --quiet --silent -c --count -l --files-with-matches --files-without-match --files"
BACKUPS = {("-i", ending) for ending in (".bak", ".orig", ".tmp", ".old")}


def plain(run: Run) -> str | None:
    options = Options(run.args, PLAIN[run.program])
    run.files("read", options.operands)
    run.files("write", options.values("-o --output") if run.program == "sort" else [])
    if options.operands not in ([], ["-"]):
        return None
    if run.program in SAME_LINES:
        return run.stdin.rest()
    return _some_of(run) if run.program in FEWER_LINES else None


def grep(run: Run) -> str | None:
    is_ripgrep = run.program in ("rg", "ag", "ack")
    options = Options(run.args, RIPGREP_VALUES if is_ripgrep else GREP_VALUES)
    paths = options.operands[not options.has("-e --regexp -f --file") :]
    recursive = is_ripgrep or options.has("-r -R --recursive")
    run.files("read", options.values("-f --file"))
    if not paths and (run.stdin.lines or not recursive):
        # Leaving a few names out of a whole folder leaves most of it in.
        return (run.stdin.rest() or UNKNOWN) if options.has("-v --invert-match") else _some_of(run)
    is_quiet = not set(GREP_QUIET.split()).isdisjoint(name for name, _ in options.given)
    kind = "list" if is_quiet else "read"
    run.files(kind, paths or ["."], recursive=recursive)
    for path in paths or ["."]:
        run.files(kind, searched(path, " ".join(options.values("--include -g --glob --iglob"))))
    return None


def sed(run: Run) -> None:
    """Also Perl and Ruby, whose `-i` and `-e` were modelled on it."""
    # On macOS, the ending of the backup is a word of its own, as in `-i ''` and `-i .bak`.
    pairs = zip(["", *run.args], run.args, strict=False)
    args = [word for before, word in pairs if word and (before, word) not in BACKUPS]
    options = Options(args, "-e --expression -f --file" if "sed" in run.program else "-e -E -I -M")
    has_script = options.has("-e --expression -f --file" if "sed" in run.program else "-e -E")
    if "sed" in run.program or has_script:
        paths = options.operands[not has_script :]
        run.files("read", paths)
        run.files("write", paths if options.has("-i --in-place") else [])


def awk(run: Run) -> None:
    options = Options(run.args, "-F -v -f --file -i --include", in_order=True)
    operands = options.operands[not options.has("-f --file") :]
    run.files("read", [word for word in operands if not word.partition("=")[1]])


def jq(run: Run) -> None:
    args, rest = [], iter(run.args)
    for word in rest:
        if word in ("--arg", "--argjson", "--rawfile", "--slurpfile"):
            _, value = next(rest, ""), next(rest, "")
            run.files("read", [value] if word.endswith("file") else [])
        else:
            args.append(word)
    options = Options(args, "--indent -L -I -o --output-format -p --input-format")
    operands = options.operands
    if not options.has("--args --jsonargs"):
        run.files("read", operands[2 if operands[:1] in (["e"], ["eval"], ["eval-all"]) else 1 :])


def _some_of(run: Run) -> str:
    """What is left of a list of paths when a filter has been over it."""
    return run.stdin.rest().replace(f"/{STAR}\n", f"/{SOME}\n") or UNKNOWN


PROGRAMS: Table = {
    **dict.fromkeys(PLAIN, plain),
    **dict.fromkeys(("grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack"), grep),
    **dict.fromkeys(("sed", "gsed", "perl", "ruby"), sed),
    **dict.fromkeys(("awk", "gawk", "mawk"), awk),
    **dict.fromkeys(("jq", "yq"), jq),
}
