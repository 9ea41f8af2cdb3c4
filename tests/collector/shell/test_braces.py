import pytest

from collector.shell import ShellError
from collector.shell.braces import expand_braces
from tests.collector.shell.trees import arguments, text

EXPANSIONS = [
    ("a{b,c}d", "abd acd"),
    ("{a,b}{c,d}", "ac ad bc bd"),
    ("{a,b{c,d}}e", "ae bce bde"),
    (".env{,.old}", ".env .env.old"),
    ("{a,'b,c'}", "a b,c"),
    ("{{a,b}}", "{a} {b}"),
    ("{a{b,c}", "{ab {ac"),
    ("{a,b}}", "a} b}"),
    ("{a},.env}", "a} .env"),
    ("a{},b}", "a} ab"),
    ("{../{a,b}}", "../a ../b"),
    ("{1..3}", "1 2 3"),
    ("{1..-1}", "1 0 -1"),
    ("{+1..7..-3}", "1 4 7"),
    ("{08..10}", "08 09 10"),
    ("{-01..1}", "-01 000 001"),
    ("r{m..m}", "rm"),
    ("r{m\\\n..m}", "rm"),
    ("{e..a..2}", "e c a"),
    ("{1..a}{b,c}", "{1..a}b {1..a}c"),
]


def expanded(written):
    return expand_braces(arguments(written)[0])


@pytest.mark.parametrize(("written", "words"), EXPANSIONS)
def test_it_expands_braces_as_bash_does(written, words):
    assert [text(word) for word in expanded(written)] == words.split()


@pytest.mark.parametrize(
    "written",
    ["{}", "{a}", "{a,b", "{},a}", "'{a,b}'", "\\{a,b}", "{a\\,b}", "{1..}", "{'1'..2}", "{1..²}"],
)
def test_it_leaves_other_braces_alone(written):
    assert [text(word) for word in expanded(written)] == [text(arguments(written)[0])]


def test_it_keeps_expansions_and_quotes_within_braces():
    assert [text(word) for word in expanded("{$a,$(b)}/")] == ["<$a>/", "<run b>/"]
    assert [word[0].quoted for word in expanded("{*,'*'}")] == [False, True]


def test_it_joins_the_text_that_braces_put_together():
    assert [[part.value for part in word] for word in expanded("{~,a}/b")] == [["~/b"], ["a/b"]]


def test_it_stands_one_unknown_number_in_for_a_long_range():
    assert [text(word) for word in expanded("a{1..999999999999}")] == ["a<compute >"]


def test_it_does_the_same_for_short_ranges_that_multiply():
    words = expanded("{1..30}/{1..30}/{1..30}{a,b}")
    assert [text(word) for word in words] == [f"{'<compute >/' * 2}<compute >{end}" for end in "ab"]


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        pytest.param("{a,b}" * 13, "more than 4,096 words", id="many words"),
        pytest.param("{a..z}" * 3, "more than 4,096 words", id="many letters"),
        pytest.param("{a,b}" * 8 + "c" * 9000, "1 MiB", id="long words"),
        pytest.param("{a}" * 5000 + ",", "more than", id="many braces"),
        pytest.param("{a," * 70 + "}" * 70, "levels deep", id="deep"),
        ("{$,}HOME", "put an expansion together"),
        ("{Z..a}", "put an expansion together"),
    ],
)
def test_it_refuses_braces_that_it_cannot_follow(written, cause):
    with pytest.raises(ShellError, match=cause):
        expanded(written)


def test_it_expands_as_many_words_as_its_limit_says():
    assert len(expanded("{a,b}" * 12)) == 4096
