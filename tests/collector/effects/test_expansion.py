import pytest

from collector.effects import Undecidable
from collector.shell.dialects import may_differ_in_zsh
from tests.collector.effects.shells import shown_by, shown_to_the_guard

# Each of these only prints, so bash itself can say what `show` is given.
AS_BASH = [
    "show a 'b c' \"d\"e\\ f ''",
    "show {a,b}{1..2}",
    'x="a b"; show $x "$x" -$x-',
    'x=" a "; show 1${x}2',
    'x=; show $x "$x" a$x',
    'x=a; x+=b; y=$x; x=c; show "$y" "$x"',
    'list=(a "b c"); list+=(d); show "${list[@]}" "${list[1]}" "$list" ${list[@]}',
    'list=(); show "${list[@]}" end',
    'set -- a "b c" d; shift; show "$@" "$1" "x$3"',
    'f() { show "$2" "$@"; }; f a "b c"',
    'x=; show "${x:-a}" "${x-b}" "${x:+c}" "${x:=d}" "$x"',
    "p=/a/b.tar.gz; show ${p##*/} ${p#*/} ${p%.*} ${p%%.*} ${p%x}",
    "show $(echo a b) \"$(printf '%s-%s,' a b c)\" `echo d`",
    "show $(dirname /a/b/) $(dirname a) $(basename /a/b.c .c)",
    "show ~ ~/a '~' a~ of=~/b \"$HOME\"",
    'show ~:/h ~:"$HOME" ~/a:/h',
    'cd src; cd ..; cd build; show "$PWD" $(pwd); cd - >/dev/null; show "$PWD"',
    'pushd src >/dev/null; popd >/dev/null; show "$PWD"',
    'x=a; (x=b); echo | x=c; x=d true; show "$x"',
    'for x in a "b c"; do show "$x"; done',
    'printf "a\\nb\\n" | while read -r x; do show "$x"; done',
    'while read -r x; do show "$x"; done < <(echo a)',
    'read -r x <<< a; y=$(cat <<EOF\n$x b\nEOF\n); show "$y"',
    'x=show; eval "$x a; $x b"',
    "trap 'show $x' EXIT; x=late",
    'x=a; f() { local x; show "$x"; x=b; }; g() { local x=c; f; show $x; }; g; show $x',
    "f() { show a; }; (f() { show b; }); f",
    "x=a-b-C; show ${x//-/_} ${x/-} ${x:2:1} ${x:2} ${x,,} ${x^^}",
    'x=old; IFS= read -r x <<< new; IFS=: read -r y z <<< a:b:c; show "$x" "$y" "$z"',
    'read -r x y <<< "a  b c"; show "$x" "$y"',
    'cd missing 2>/dev/null; show "$PWD"',
    'cd missing 2>/dev/null && true || cd src; show "$PWD"',
]


@pytest.mark.parametrize("script", AS_BASH)
def test_it_gives_a_program_the_arguments_that_bash_gives_it(workspace, script):
    expected, shown = shown_by("bash", workspace, script), shown_to_the_guard(workspace, script)
    # What zsh would give it follows, where that differs.
    assert shown[: len(expected) if may_differ_in_zsh(script) else None] == expected


@pytest.mark.parametrize(
    ("script", "arguments"),
    [
        ('show "$UNSET/a" $(mystery)', ["…/a", "…"]),
        ("if a; then x=1; else x=2; fi; show $x", ["…"]),
        ("if a; then x=1; else x=1; fi; show $x", ["1"]),
        ("x=1; case $a in b) x=2;; esac; show $x", ["…"]),
        ("x=1; a || x=2; show $x", ["…"]),
        ("x=1; export y=2; z=3 bash -c 'show $x $y $z $1' _ 4", ["…", "2", "3", "4"]),
        ("show $(mktemp -d) $((1 + 1)) $$", ["/tmp/…", "…", "…"]),
        ("show \ufdd0", ["\ufffd"]),
    ],
)
def test_it_does_not_guess_at_what_it_cannot_know(workspace, script, arguments):
    assert workspace.runs(script)[-1] == ["show", *arguments]


@pytest.mark.parametrize(
    "script",
    [
        "echo $(hidden)",
        'echo "`hidden`"',
        "echo ${x:-$(hidden)} $((1))",
        "echo $(( $(hidden) + 1 ))",
        "a[$(hidden)]=1",
        "[[ -n $(hidden) ]]",
        "case $(hidden) in a) ;; esac",
        "cat <<EOF\n$(hidden)\nEOF",
        "diff <(hidden) a",
        "echo a > $(hidden)",
        "for x in; do hidden; done",
        "f() { f; hidden; }; f",
        "sudo -u root env A=1 timeout -s KILL 5 nice -n 5 /usr/bin/hidden",
        "env -S 'hidden a'",
        "bash -euo pipefail -c hidden",
        "echo hidden | sh",
        "bash <<'EOF'\nhidden\nEOF",
        "xargs -n1 hidden",
        "find . -exec sh -c hidden \\;",
        "uv run --with a hidden",
        "$(which hidden)",
        "su root -c hidden",
    ],
)
def test_it_finds_a_program_wherever_it_is_started(workspace, script):
    assert "hidden" in [program for program, *_ in workspace.runs(script)]


@pytest.mark.parametrize(
    "script",
    [
        "echo hidden '$(hidden)' # hidden",
        "cat <<'EOF'\n$(hidden)\nEOF",
        "f() { hidden; }",
        "command -v hidden",
        "bash -n -c hidden",
    ],
)
def test_it_does_not_take_a_mention_for_a_start(workspace, script):
    assert "hidden" not in [program for program, *_ in workspace.runs(script)]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo 'open", "unclosed quote"),
        ("bash -c 'if'", "ends where"),
        ("echo " + "a" * (1 << 20), "longer than 1 MiB"),
        ("echo a\0b", "NUL"),
        ("$(" * 65 + ")" * 65, "64 levels"),
        ("sudo " * 65 + "ls", "64 levels"),
        ("x='eval $x'; eval $x", "64 levels"),
        ("x=aaaa;" + "x=$x$x;" * 40, "more than 1 MiB"),
        ("x=(" + "a" * 999 + ");" + 'x=("${x[@]}" "${x[@]}");' * 40, "more than 1 MiB"),
        ("printf " + "a" * 2000 + "%s" + " b" * 2000, "more than 1 MiB"),
        ("xargs -I% echo " + "%" * 2000 + " <<<" + "a" * 2000, "more than 1 MiB"),
        ("x=aaaa;" + "x=$x$x;" * 17 + "for y in {a..z}{a..c}; do z $x$y; done", "to describe"),
    ],
    ids=lambda value: value[:20],
)
def test_it_names_the_cause_when_it_cannot_follow(workspace, script, cause):
    with pytest.raises(Undecidable, match=cause):
        workspace.effects(script)
