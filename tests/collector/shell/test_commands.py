import pytest

from collector.shell.parser import parse
from tests.collector.shell.trees import outline, programs, simple_commands, text


@pytest.mark.parametrize(
    ("script", "read"),
    [
        ("a=1 b+=2 c[1 + 1]=3 d e=4", "set(a, 1) extend(b, 2) extend(c[1 + 1], 3) d e=4"),
        ("a= b=(1 # c\n [2]=3)", "set(a, ) set(b, <array 1 [2]=3>)"),
        ("'a'=1 b=2", "a=1 b=2"),
        ("1a=1", "1a=1"),
        ("é😀\udc80 '中' a?", "é😀\udc80 中 a?"),
        ('a b#"$c"# d', "a b#<$c># d"),
        ("ca[t] a", "ca[t] a"),
        ("export -n a=$b c d[1]=2", "export -n c set(a, <$b>) extend(d[1], 2)"),
        ("local a=(1 2)", "local set(a, <array 1 2>)"),
        ("eval a=(1)", "eval a=<array 1>"),
        (">a b 2>>c d <e", "b d (> a) (2>> c) (< e)"),
        ("a 2>&1 &>b >|c <>d {e}<&- <<<f", "a (2>& 1) (&> b) (>| c) (<> d) (e<& -) (<<< f)"),
        ("a 2 >b c2>d 3&>e {1}>f", "a 2 c2 3 {1} (> b) (> d) (&> e) (> f)"),
        ("a < <(b)", "a (< <process b>)"),
    ],
)
def test_it_reads_a_simple_command(script, read):
    assert outline(parse(script)) == read


@pytest.mark.parametrize(
    ("script", "read"),
    [
        (" \n# a\n", ""),
        ("a; b\nc && d ||\n e;", "a ; b ; c && d || e"),
        ("a | b |&\n c && d", "pipe(a, b, c) && d"),
        ("a && b & c", "subshell(a && b) ; c"),
        ("time -p a | b", "pipe(a, b)"),
        ("(a); { b; }", "subshell(a) ; b"),
        ("{ { a; } }", "a"),
        ("{ a; } >b 2>&1", "redirected(a: (> b) (2>& 1))"),
        ("if a; then b; fi", "maybe(a: b)"),
        ("if a; then b; elif c; then d; else e; fi", "one(a: b, c: d, : e)"),
        ("while a; do b; done; until c\ndo d\ndone", "loop(a: b) ; loop(c: d)"),
        ("for a in b do; do c; done", "for(a in b do: c)"),
        ("for a do b; done", "for(a in <$@>: b)"),
        ("select a in; { b; }", "for(a in : b)"),
        ("for ((;;)) do a; done", "loop(test(<compute ;;>): a)"),
        ("case a in b|c) d;; (esac) e\nesac", "test(a) ; maybe(test(b c): d, test(esac): e)"),
        ("case a in b) c;& d) e;;& esac", "test(a) ; maybe(test(b): c) ; maybe(test(d): e)"),
        ("case a in b) c;; d|*) e;; esac", "test(a) ; one(test(b): c, test(d *): e)"),
        ("case a in '*') b;; *c) d;; esac", "test(a) ; maybe(test(*): b, test(*c): d)"),
        ("case a in b) c;; *) d;& esac", "test(a) ; maybe(test(b): c) ; maybe(test(*): d)"),
        ("[[ a < b && ( ! -f c ) ]]", "test(a b ! -f c)"),
        ("[[ ! a =~ (b c)|d ]]", "test(! a b cd)"),
        ("((a > 1))", "test(<compute a > 1>)"),
        ("((a); b)", "subshell(subshell(a) ; b)"),
        ("a-b ( )\n{ c; }", "function(a-b: c)"),
        ("function a { b; }; function c() (d)", "function(a: b) ; function(c: subshell(d))"),
        ("function a (b)", "function(a: subshell(b))"),
        ("coproc a b; coproc c { d; }", "subshell(a b) ; subshell(d)"),
        ("'if' a; \\{ b; c=1 fi; iffy", "if a ; { b ; set(c, 1) fi ; iffy"),
    ],
)
def test_it_reads_lists_and_compound_commands(script, read):
    assert outline(parse(script)) == read


def test_it_keeps_the_source_of_each_command():
    commands = simple_commands("  A=1 a 'b'  >c # d\ne $( f ) | g")
    assert [command.source for command in commands] == ["A=1 a 'b'  >c", "e $( f )", "f", "g"]


@pytest.mark.parametrize(
    ("script", "bodies"),
    [
        ('a <<E\n$b \'c\' "d" \\$e \\"\nE', ['<$b> \'c\' "d" $e \\"\n']),
        ("a <<'E'\n$(b) \\\nE", ["$(b) \\\n"]),
        ('a <<E""F\n$b\nEF', ["$b\n"]),
        ("a <<\\E\n$b\nE", ["$b\n"]),
        ("a <<-E\n\t\tb\n E\n\tE", ["b\n E\n"]),
        ("a <<E\n\tE\nE \nE", ["\tE\nE \n"]),
        ("a <<E\nb\\\nE\nE", ["bE\n"]),
        ("a <<E <<F\nb\nE\nc\nF", ["b\n", "c\n"]),
        ("a <<E $(b\n)\nc\nE", ["c\n"]),
        ("a <<E # b\nc", ["c\n"]),
        ("a <<E", [""]),
    ],
)
def test_it_reads_the_body_of_a_here_document(script, bodies):
    assert [text(redirect.target) for redirect in simple_commands(script)[0].redirects] == bodies


@pytest.mark.parametrize(
    "script",
    [
        ": <<E\nE\nnext",
        ": <<E &&\nE\nnext",
        ": <<''\na\n\nnext",
        ": <<EF\nE\\\nF\nnext",
        ": <<$'\\x45'\nE\nnext",
        ": <<$'\\xc3\\xa9'\né\nnext",
        ': <<"\\"$a"\n"$a\nnext',
        ": <<-'\tE'\n\tE\nnext",
        ": \"$(: <<'E'\nit's )\nE\n)\"; next",
        ": $(: <<E\nE)\nnext",
        ": $(: <<E\nE next )\nE\n",
        ": $((: $(: <<E)) )\nE\nnext",
    ],
)
def test_it_ends_a_here_document_where_bash_does(script):
    assert "next" in programs(script)


@pytest.mark.parametrize(
    "script",
    [
        "! time ! next",
        "A\\\n=1 next",
        "co\\\nproc next",
        "2\\\n>a next",
        ">&-next",
        'a["]"]=1 next',
        pytest.param(f"a[{'0' * 999}]=1 next", id="a long index"),
        "a[ #]; next",
        "a[1<<2]\nnext",
        "a=([ #]=1); next\n",
        "declare a[ ; next ; ]=1",
        "a=1 >b c[ ; next ; ]=1",
        "[[ a != =~ ]] && next ]]",
        "[[ -n =~ ]] && next ]]",
        ": # a \\\nnext",
    ],
)
def test_it_is_not_led_past_a_command(script):
    assert "next" in programs(script)
