import pytest

from collector.shell.escapes import unescape
from collector.shell.syntax import Text
from tests.collector.shell.trees import arguments, programs, text


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("a  b\tc", ["a", "b", "c"]),
        ("'a b' \"c d\" e\\ f", ["a b", "c d", "e f"]),
        ("r''m \"r\"m \\r\\m", ["rm", "rm", "rm"]),
        ("'' \"\"", ["", ""]),
        (r"""'a\' "\a\$\"\\\`" """, ["a\\", '\\a$"\\`']),
        ("'\"' \"'\"", ['"', "'"]),
        ("a\\\nb \"c\\\nd\" 'e\\\nf'", ["ab", "cd", "e\\\nf"]),
        ("a\\\\\n", ["a\\"]),
        ("a#b #c", ["a#b"]),
        ("a\\", ["a\\"]),
        ("a\rb é\u00a0ü", ["a\rb", "é\u00a0ü"]),
        ('$ a$ "$" $/ "$\'a\'"', ["$", "a$", "$", "$/", "$'a'"]),
        (r"""$'\x72m' $'it\'s' $'a\0b'c $"d" """, ["rm", "it's", "ac", "d"]),
        ("if { } ! ]]", ["if", "{", "}", "!", "]]"]),
    ],
)
def test_it_removes_quotes(written, words):
    assert [text(word) for word in arguments(written)] == words


@pytest.mark.parametrize(
    ("written", "unquoted"),
    [("*'?'\\[\"~\"b", ["*", "b"]), ("~\\\n/a", ["~/a"]), ("$'*'", []), ("${a}*", ["*"])],
)
def test_it_remembers_which_text_was_not_quoted(written, unquoted):
    (word,) = arguments(written)
    assert [part.value for part in word if isinstance(part, Text) and not part.quoted] == unquoted


def test_it_remembers_which_expansions_were_quoted():
    (word,) = arguments('$a"$b$(c)`d`"$(e)')
    expansions = [part for part in word if not isinstance(part, Text)]
    assert [part.quoted for part in expansions] == [False, True, True, True, False]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("$a_1-b", "<$a_1>-b"),
        ("$12${12}", "<$1>2<$12>"),
        ("$@$*$#$?$$$!$-", "<$@><$*><$#><$?><$$><$!><$->"),
        ("${@}${#}${$}${!}${#@}", "<$@><$#><$$><$!><$#@>"),
        ("${#a}${!a}", "<$#a><$!a>"),
        ("${a:-b c}", "<$a :- b c>"),
        ("${a##*/}${a//b/c}${@:2}", "<$a ## */><$a // b/c><$@ : 2>"),
        ("${a[$i + 1]:+${b}}", "<$a[<$i> + 1] :+ <$b>>"),
        ("${a:-'}'\\}\"}\"}", "<$a :- }}}>"),
        ("${a:-{b}c}", "<$a :- {b>c}"),
        ("\"${a:-'$b'}\"", "<$a :- '<$b>'>"),
        ("$HO\\\nME", "<$HOME>"),
        ("$(a b; c)`d`", "<run a b ; c><run d>"),
        ("$()", "<run >"),
        ("a<(b)>(c)", "a<process b><process c>"),
        ("$((1 + (2 << $a)))$[b[1]]", "<compute 1 + (2 << <$a>)><compute b[1]>"),
        ("$((a) | b)", "<run pipe(subshell(a), b)>"),
        ("a@(b|c d)e", "a<compute b|c d>e"),
    ],
)
def test_it_reads_expansions(written, read):
    assert [text(word) for word in arguments(written)] == [read]


@pytest.mark.parametrize(
    "script",
    [
        ': "$(: "$(inner ")")")"',
        ": $(case a in a) inner;; esac)",
        ": $(: # )\ninner)",
        ": `: \\`inner\\``",
        ": `: \\$(inner)`",
        ": `'in\\\nner'`",
        ': "`\\"inner\\"`"',
        ': <<E\n`: \\"; inner; : \\"`\nE',
        ": ${a:-$(inner)}",
        ": ${a:-<(inner)}",
        ': "${a#<(inner)}"',
        ": \"${a:-'$(inner)'}\"",
        ": \"${a:-$'\\x24(inner)'}\"",
        ": \"${a:-$'\\''}\"; inner; : \"'}\"",
        ": ${a:'$(inner)'}",
        ": ${a[$(inner)]}",
        ": $(('$(inner)'))",
        ": @(a|$(inner))",
        ": @(<(inner))",
        ': "${ inner; }"',
        ": ${| inner; }",
        ": >$(inner)",
        "a['$(inner)']=1",
        "a=(['$(inner)']=1)",
        "a=(b $(inner))",
        "[[ a =~ ($(inner)) ]]",
        "case $(inner) in esac",
        "case a in $(inner)) ;; esac",
        "for ((;$(inner);)) { :; }",
    ],
)
def test_it_finds_a_command_within_a_word(script):
    assert "inner" in programs(script)


@pytest.mark.parametrize(
    "written",
    ["'$(a)'", '"\\$(a)"', "\\`a\\`", '"<(a)"', "$'$(a)'", "${v:-'$(a)'}", "\"${v#'$(a)'}\""],
)
def test_it_sees_no_command_in_quoted_text(written):
    assert programs(f"echo {written}") == ["echo"]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"\a\b\e\E\f\n\r\t\v", "\a\b\x1b\x1b\f\n\r\t\v"),
        (r"\\n\'\"\?", "\\n'\"?"),
        (r"\162\1555\7\501", "rm5\aA"),
        (r"\x72\x6d6\xa", "rm6\n"),
        (r"\x{72}\x{00000000000016d}\x{41", "rmA"),
        (r"\u72\u00e9f\U0001F600", "réf\U0001f600"),
        (r"\xc3\xa9\303\251", "éé"),
        (r"\xff", "\udcff"),
        (r"\ud800\U00110000", "\ufffd\ufffd"),
        (r"r\Uffffffffm", "rm"),
        (r"\ca\c?\c\\n", "\x01\x7f\x1cn"),
        (r"\q\x\u\8\c", r"\q\x\u\8\c"),
        ("\ud800\\n\\", "\ud800\n\\"),
    ],
    ids=ascii,
)
def test_it_decodes_backslash_escapes(written, meant):
    assert unescape(written) == meant
