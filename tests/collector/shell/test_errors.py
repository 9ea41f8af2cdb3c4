import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collector.shell import MAX_DEPTH, ShellError
from collector.shell.parser import parse
from tests.collector.shell.trees import outline, programs


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        *((f"a {quote}b", "unclosed quote") for quote in ("'", '"', "`", "$'")),
        ("a $'b\\", "unclosed quote"),
        ("a $(b", "ends where `)` should follow"),
        ("a ${b", "lacks a closing `}`"),
        ("a $((b", "lacks a closing `)`"),
        ("a[b c", "lacks a closing `]`"),
        ("a &&", "ends where a command should follow"),
        ("a >", "ends where a word should follow"),
        ("a=(b", "ends where a word should follow"),
        ("if a; then b", "ends where `fi` should follow"),
        ("{ a }", "ends where `}` should follow"),
        ("[[ a", "ends where `]]` should follow"),
        ("a >\nb", "unexpected line break on line 1"),
        ("a\nb\nfi", "unexpected `fi` on line 3"),
        ("while a; do done", "unexpected `done`"),
        ("a;; b", "unexpected `;`"),
        ("a & ; b", "unexpected `;`"),
        ("| a", "unexpected `|`"),
        ("a | ! b", "unexpected `!`"),
        ("()", "unexpected `)`"),
        ("a b (c)", "unexpected `(`"),
        (">a b() { c; }", "unexpected `(`"),
        ("(a) b", "unexpected `b`"),
        ("a() b", "unexpected `b`"),
    ],
)
def test_it_says_what_is_wrong(script, cause):
    with pytest.raises(ShellError) as caught:
        parse(script)
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("r\0m", "NUL"),
        (": || : ${a[}; b; : ]}", "lacks a closing"),
        (": || ((${a:-)); b; : }))", "two ways"),
        (": || : $[${a:-]; b; : }]", "two ways"),
        (": $((b $(case a in a) ;; esac)))", "two ways"),
        (': "${a:-`: \\"; b; : \\"`}"', "two ways"),
        (": <<$(a)\n$(a)\nb", "end is unclear"),
        ("{a[1]}>c b", "descriptor in an array"),
    ],
)
def test_it_refuses_what_could_hide_a_command(script, cause):
    with pytest.raises(ShellError, match=cause):
        parse(script)


@pytest.mark.parametrize(
    ("script", "before"),
    [
        ("a; fi", None),
        ("# a\n\nfi", None),
        ("a\nb; c\nd; fi\ne", "a ; b ; c"),
        ("a; # b\nc &\n'", "a ; subshell(c)"),
        ("a\nb &&\nfi", "a"),
        ("a\nb; \\\nfi", "a"),
        ("a\n{ b\nc\n)", "a"),
        ("a\nb `c\nfi`", "a"),
        ("a <<E\nb\nE\nfi", "a (<< b\n)"),
        ("a; b <<E\n$(fi)\nE", "a ; b (<< )"),
        pytest.param("a\n" + "( " * 5000, "a", id="too deep"),
    ],
)
def test_it_keeps_the_lines_that_bash_runs_before_a_fault(script, before):
    with pytest.raises(ShellError) as caught:
        parse(script)
    assert (caught.value.before and outline(caught.value.before)) == before


NESTINGS = [
    ("( ", " )"),
    ("{ ", "; }"),
    ("a $(", ")"),
    ('a "$(', ')"'),
    ("a <(", ")"),
    ("if ", "; then a; fi"),
    ("case a in a) ", ";; esac"),
    ("f() { ", "; }"),
    ("a ${b:-", "}"),
    ("a $[", "]"),
]


@pytest.mark.parametrize(("opener", "closer"), NESTINGS)
def test_it_reads_up_to_the_depth_limit_and_no_further(opener, closer):
    assert programs(opener * 8 + "a" + closer * 8)
    parse(opener * MAX_DEPTH + "a" + closer * MAX_DEPTH)
    for depth in (MAX_DEPTH + 1, 5000):
        with pytest.raises(ShellError, match="more than 64 levels"):
            parse(opener * depth + "a" + closer * depth)


def test_it_counts_the_depth_of_the_script_around_it():
    with pytest.raises(ShellError, match="levels deep"):
        parse("a `b`", depth=MAX_DEPTH)


def test_it_does_not_count_neighbours_as_depth():
    assert len(programs("{ a ${b} $(c) $((d)); }\n" * 200)) == 400


def test_it_refuses_rather_than_overflow_a_stack_that_is_already_deep():
    def descend(frames):
        return descend(frames - 1) if frames else parse("b\n" + 'a >"$(' * 64 + ')"' * 64)

    with pytest.raises(ShellError, match="levels deep") as caught:
        descend(600)
    assert outline(caught.value.before) == "b"


@pytest.mark.parametrize(
    "script",
    [
        pytest.param("$((" * 25 + "a" + ") )" * 25, id="subshells"),
        pytest.param("a <<E\n$(" * 60 + "a\n" * 2000, id="here-documents"),
    ],
)
def test_it_refuses_nesting_that_multiplies_the_work(script):
    with pytest.raises(ShellError, match="read twice"):
        parse(script)


PIECES = [*"\\\n \t'\"`$(){}[]<>|&;#=!a1-", "<<", "$(", "${", "((", "[[", "=~", "case ", " in "]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_it_gives_a_tree_or_a_cause_for_any_text(script):
    try:
        result = type(parse(script)).__name__
    except ShellError as error:
        result = str(error)
    assert result.startswith(("Sequence", "the command "))
