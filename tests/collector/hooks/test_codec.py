import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from collector.hooks import codec

LEAVES = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner))


@given(VALUES)
def test_it_agrees_with_the_json_module(value):
    assert codec.dumps(value) == json.dumps(value, separators=(",", ":"))
    assert codec.loads(f" {json.dumps(value, indent=1)}\n") == value


@pytest.mark.parametrize("text", ["", "{", '{"a": }', '"\\x"', "{} {}", "[1,]", '"\n"'])
def test_it_refuses_what_is_not_json(text):
    with pytest.raises(ValueError, match=r"JSON|line 1"):
        codec.loads(text)
