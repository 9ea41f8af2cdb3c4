from fnmatch import fnmatchcase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collector.shell.patterns import matches

CASES = [
    ("", "", True),
    ("*", "", True),
    ("?", "", False),
    ("a*a", "a", False),
    ("*.env*", ".env.local", True),
    ("[a-c]", "-", False),
    ("[!a-c]", "-", True),
    ("[^a]", "b", True),
    ("[c-a]", "c", False),
    ("[a-c-e]", "d", False),
    ("[]a]", "]", True),
    ("[!]]", "]", False),
    ("[a", "[a", True),
    ("[]", "[]", True),
    ("[[:alpha:]]", "e", True),
    ("[[:alpha:]]", "é", True),
    ("[[:digit:]]", "e", False),
    ("[![:digit:]]", "e", True),
    (".[[:digit:]e]nv", ".env", True),
    (".[[:upper:][:lower:]]nv", ".env", True),
    (".[[=e=]]n[[.v.]]", ".env", True),
    (".en[" + "a" * 99 + "v]", ".env", True),
]


@pytest.mark.parametrize(("pattern", "name", "fits"), CASES)
def test_it_matches_as_bash_does(pattern, name, fits):
    assert matches(pattern, name) is fits


def test_it_takes_other_characters_for_the_wildcards():
    assert matches("S*O", "abc*d", wildcards="SOB")
    assert not matches("*", "a", wildcards="SOB")
    assert not matches("[a]O", "ab", wildcards="SOB")
    assert matches("BS]BB:digit:]]", "*1", wildcards="SOB")


PIECES = [*"ab-]![*?", "[ab]", "[!a]", "[a-c]", "[!a-c]", "[]-]"]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), max_size=5).map("".join))
def test_it_agrees_with_fnmatch(pattern):
    letters = ["", *"abc-]["]
    for name in {a + b + c for a in letters for b in letters for c in letters[:3]}:
        assert matches(pattern, name) == fnmatchcase(name, pattern), name
