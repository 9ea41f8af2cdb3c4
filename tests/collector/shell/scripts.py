"""Scripts to try the parser on, generated or installed. They are parsed and never run."""

import os
import random
import re
import stat
from pathlib import Path

INSTALLED = (
    "/etc",
    "/usr/bin",
    "/usr/lib",
    "/usr/libexec",
    "/usr/sbin",
    "/usr/share",
    "/var/lib/dpkg",
)
SHEBANG = re.compile(rb"#! *\S*/(env +)?(ba|da)?sh\s")

# In a shape, S is a list, C a simple command, W a word and Q the inside of double quotes.
SHAPES = {
    "S": (
        ["C"],
        [
            *("C; S", "C\nS", "C && S", "C ||\n S", "C | C", "C |& C", "C & S", "{ ! C; }"),
            *("( S )", "{ S; }", "{ S; } 2> W", "{ time C; }", "C # it's $(not) run\nS"),
            *("if S; then S; fi", "if S\nthen S\nelif S; then S; else S; fi"),
            *("while S; do S; done", "until S; do S; done < W", "for x in W W; do S; done"),
            *("for x\ndo S; done", "for ((i = 0; i < 2; i++)); do S; done"),
            *("select x in W; do S; done", "case W in a|b) S;; (W) S;& *) S;; esac"),
            *("f() { S; }", "function f { S; }", "f() ( S )", "(( x = $( S ) + 1 ))"),
            *("[[ -f W && ( W == W || ! W < b ) ]]", "[[ W =~ ^(a|b)+$ ]]"),
        ],
    ),
    "C": (
        ["P", "P W"],
        ["P W W", "v=W P W", "P > W", "2>&1 P W", "P <<< W", "v=(W W)", "v[1]+=W", "P \\\n W"],
    ),
    "W": (
        ["a", "-rf", "'b $(c) \"'", "$v", "d\\ e", "*.py", "{f,g}", "$'h\\'i'", "j#k", "xdone"],
        ['"Q"', "$( S )", "a$( C )b", "<( S )", "${v:-V}", "${v/a/V}", "$((1 + $( C )))", "`P a`"],
    ),
    # A word within `${...}`, where shfmt overlooks the `<(...)` that bash runs.
    "V": (["a", "$v", "\\}"], ['"Q"', "$( S )", "${v:-V}"]),
    "Q": (["a b", "$v", "it's", '\\"', "\\$(a)", "; #"], ["Q Q", "$( S )", '${v:-"Q"}', "`P`"]),
}
LINES = ["S", "S", "S", "P <<end\nQ\nend", "P <<'end' | P\n$(a) `b\nend", "P <<-end\n\tQ\n\tend"]
TOKENS = [";", "&", "|", "(", ")", "{", "}", "'", '"', "fi", "do", "done", "esac", "\n", ">", ";;"]


def script(seed, depth=3):
    """Each program has a name of its own, so that a missing one cannot hide behind another."""
    chance = random.Random(seed)
    names = iter(range(10**6))

    def fill(shape, depth):
        return "".join(expand(letter, depth) for letter in shape)

    def expand(letter, depth):
        if letter not in SHAPES:
            return f"p{next(names)}" if letter == "P" else letter
        leaves, branches = SHAPES[letter]
        shapes = branches if depth > 0 and chance.random() < 0.7 else leaves
        return fill(chance.choice(shapes), depth - 1)

    return "".join(fill(chance.choice(LINES), depth) + "\n" for _ in range(2))


def damaged(seed):
    """A script with one word dropped, or one token put in."""
    chance = random.Random(seed)
    words = script(seed, depth=2).split(" ")
    at = chance.randrange(len(words))
    words[at : at + 1] = chance.choice([[], [chance.choice(TOKENS), words[at]]])
    return " ".join(words)


def installed():
    """The paths of the system's shell scripts."""
    walks = (step for root in INSTALLED for step in os.walk(root))
    paths = (f"{folder}/{name}" for folder, _, names in walks for name in names)
    return sorted(map(Path, filter(_is_script, paths)))


def _is_script(path):
    try:
        mode = os.lstat(path).st_mode
        if not (stat.S_ISREG(mode) and mode & stat.S_IROTH):
            return False
        if path.endswith((".sh", ".bash")) or "/bash-completion/completions/" in path:
            return True
        if not mode & stat.S_IXUSR:
            return False
        with open(path, "rb") as file:
            return bool(SHEBANG.match(file.read(64)))
    except OSError:
        return False


def read(path):
    return path.read_bytes().decode(errors="replace")
