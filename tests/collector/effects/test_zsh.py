import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collector.effects import Undecidable
from collector.effects.programs import ON_DEMAND
from collector.shell import ShellError
from collector.shell.dialects import may_differ_in_zsh
from collector.shell.parser import parse
from tests.collector.effects.shells import shown_by, shown_to_the_guard
from tests.collector.shell.peers import bash_accepts
from tests.collector.shell.scripts import installed, read

# Each of these only prints, so zsh itself can say what `show` is given.
AS_ZSH = [
    'a=(x "y z" w); show "$a" "$a[2]" $a[-1] ${a[1]} "${a[0]}" "${(@)a[2,3]}" "${a[@]}"',
    "a=(x y); show $a -$a- -${^a}- ${(j:,:)a} ${(Oa)a}",
    "a=(/tmp/x); s=/tmp/x; show $a[1] $s[1] $s[2,4] $s[-1]",
    "f=/a/b/c.tar.gz; show $f:h $f:t $f:r $f:e ${f:h:h} $f:t:r:r ${f:h2} ${f:t2} $f:u",
    "f=a; show $f:h $f:r ${f:s/a/b/} $f:gs/a/c/:u $f:/x",
    "f=src/../build; show $f:a ${f:A} $PWD:h",
    's="a b,c"; show ${=s} ${(s:,:)${s// /_}} "${(@s:,:)s}" ${(z)s} "${(U)s}" ${${(s:,:)s}[2]}',
    "s=$'a\\nb'; show ${(f)s} \"${(f)s}\"",
    "n=s; s=value; e='$s-x'; q=\"'a'\"; show ${(P)n} ${(e)e} ${(Q)q} ${:-a} ${t::=b} $t",
    "set -- a b; show $argv $argv[2] $@[1] $2",
    "set -A a x y; read -A b <<< 'p q'; show $a $b[2]",
    "echo a | read x; show $x",
    "x=$(print -l a b); print -v y c d; show ${(f)x} \"$y\" $(echo '\\x41')",
    "for x (a b) show $x",
    "for x y (a b c d) { show $y $x }",
    "for x in a b; show $x",
    "foreach x (a b)\nshow $x\nend",
    "repeat 1 show a; repeat 1 do show b; done; repeat 1 {show c}",
    "if [[ -d src ]] { show a }; if (( 1 )) show b",
    "{ show a } always { show b }",
    "() { show $2 } a b; function { show $1 } c; f() show $1; f d",
    "case a { a) show b ;; }",
    "nocorrect noglob show a",
    "hash -d p=/usr; q=/etc; show ~p/bin ~q",
    "chdir src; cd src build; show $PWD:t",
    "show src/main.py(:t:r)",
    "show README.md(e:'reply=(a b)':) README.md(P:-f:) src(N/)",
    "show a >! /dev/stdout",
]


@pytest.mark.parametrize("script", AS_ZSH)
def test_it_gives_a_program_the_arguments_that_zsh_gives_it(workspace, script):
    expected, shown = shown_by("zsh", workspace, script), shown_to_the_guard(workspace, script)
    assert shown[-len(expected) :] == expected  # What bash would give it comes first.


@pytest.mark.parametrize(
    "command",
    [
        "git status && npm test 2>&1 | tail -20",
        'grep -rn "TODO" src/ --include=*.py',
        'cd "$HOME/app" && echo "${NAME:-world}" > out.txt',
    ],
)
def test_an_ordinary_command_is_read_once(command):
    assert not may_differ_in_zsh(command)


@pytest.mark.slow
def test_it_reads_as_zsh_the_installed_scripts_that_it_reads_as_bash():
    refused = []
    for source in map(read, sorted(installed())[:40]):
        try:
            parse(source, is_zsh=True)
        except ShellError as error:
            refused += [str(error)] if bash_accepts(source) else []
    assert refused == []


def test_what_bash_would_run_before_zsh_syntax_is_judged_as_bash(workspace):
    command = "a=(~ x); rm -rf ${a[0]}\nfor x (a) ls"
    assert workspace.decide(command)["verdict"] == "blocked"


def test_zsh_syntax_is_not_accepted_from_an_inner_bash(workspace):
    assert workspace.decide("bash -c 'for x (a) ls'")["verdict"] == "asked"


@pytest.mark.parametrize("subject", ON_DEMAND)
def test_a_subject_that_is_loaded_on_demand_is_listed_with_all_its_programs(subject):
    table = __import__(f"collector.effects.programs.{subject}", fromlist=["PROGRAMS"]).PROGRAMS
    assert sorted(" ".join(table).split()) == sorted(set(ON_DEMAND[subject].split()))


PIECES = [
    *"(){}[]|;:,=~^#*/ \n'\"a1",
    *("$a", "${", "${(", "s::", "(e:", ":h", ":s", ":gs", "for ", "repeat ", "if ", "a=(", ">!"),
    *("show ", "**/", "<1-2>", "$mapfile[", "always", "function ", "foreach ", "end", "²", "(e)"),
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_gets_a_verdict_and_hides_nothing_before_it(workspace, text):
    try:
        workspace.effects(f"a=x/y.z; setopt extendedglob; {text}")
    except Undecidable:
        assert workspace.decide(f"rm -rf ~; {text}")["verdict"] == "blocked"
