"""Recognises filters that print only the names of settings, or a count, and so show no secret."""

from collector.effects.text.marks import shown
from collector.effects.text.options import Options

GREP_QUIET = "-q --quiet --silent -c --count -l --files-with-matches --files-without-match --files"
COUNTERS = ("wc", "md5sum", "sha1sum", "sha256sum", "shasum", "cksum")


def hides_values(program: str, args: list[str]) -> bool:
    args = list(map(shown, args))
    if program == "cut":
        options = Options(args, "-d --delimiter -f --fields")
        return [options.values("-d --delimiter"), options.values("-f --fields")] == [["="], ["1"]]
    if program.endswith("sed"):
        return any(_replaces_values(script) for script in args)
    if program.endswith("awk"):
        options = Options(args, "-F -v", in_order=True)
        script = "".join("".join(options.operands[:1]).split())
        return options.values("-F") == ["="] and script.endswith("{print$1}")
    if program.endswith("grep") or program in ("rg", "ag", "ack", "ug"):
        options = Options(args, "-e --regexp -f -m -A -B -C -g -t")
        patterns = options.values("-e --regexp") or options.operands[:1]
        finds_names = options.has("-o --only-matching") and all(map(_finds_names, patterns))
        return finds_names or any(name in GREP_QUIET.split() for name, _ in options.given)
    return program in COUNTERS


def _replaces_values(script: str) -> bool:
    """Whether a sed script replaces every value, as `s/=.*/=.../` does."""
    is_whole = script[:1] == "s" and script[2:5] in ("=.*", "=.+")
    return is_whole and "&" not in script


def _finds_names(pattern: str) -> bool:
    """Whether a regex matches only the name of a setting, as `^[A-Z_]*=` does."""
    inside, _, after = pattern.removeprefix("^[").rpartition("]")
    is_a_name = inside == "^=" or not inside.strip("AZaz09-_[]")
    return pattern.startswith("^[") and is_a_name and not after.strip("*+\\=")
