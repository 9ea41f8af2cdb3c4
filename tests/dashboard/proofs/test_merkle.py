import pymerkle
import pytest

from dashboard.proofs import merkle


def test_an_empty_tree_has_the_root_that_the_rfc_gives():
    assert merkle.root([]).hex().startswith("e3b0c44298fc1c149afbf4c8996fb924")
    assert merkle.root_of_open_tiles([]) == merkle.root([])


def test_roots_agree_with_an_independent_implementation():
    theirs, ours = pymerkle.InmemoryTree(algorithm="sha256"), []
    for number in range(70):
        theirs.append_entry(b"%d" % number)
        ours.append(merkle.leaf_hash(b"%d" % number))
        assert merkle.root(ours) == theirs.get_root()


@pytest.mark.parametrize(
    ("size", "places"),
    [(0, []), (1, [(0, 0)]), (256, [(1, 0)]), (257, [(0, 1), (1, 0)]), (65537, [(0, 256), (2, 0)])],
)
def test_it_knows_which_tiles_are_open(size, places):
    assert merkle.open_tiles(size) == places
