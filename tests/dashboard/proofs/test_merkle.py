import pymerkle
import pytest

from collector.crypto.merkle import Frontier, subtrees
from dashboard.proofs import merkle


def test_an_empty_tree_has_the_root_that_the_rfc_gives():
    assert merkle.root([]).hex().startswith("e3b0c44298fc1c149afbf4c8996fb924")
    assert Frontier().root() == merkle.root([])


def test_roots_agree_with_an_independent_implementation():
    theirs, ours = pymerkle.InmemoryTree(algorithm="sha256"), []
    for number in range(70):
        theirs.append_entry(b"%d" % number)
        ours.append(merkle.leaf_hash(b"%d" % number))
        assert merkle.root(ours) == theirs.get_root()


def test_a_root_follows_from_the_subtrees_on_both_sides_of_any_cut():
    leaves = [merkle.leaf_hash(b"%d" % number) for number in range(37)]
    for cut in range(len(leaves) + 1):
        tree = Frontier()
        for end in (cut, len(leaves)):
            for start, size in subtrees(tree.size, end):
                tree.add(merkle.root(leaves[start : start + size]), size)
            assert tree.root() == merkle.root(leaves[:end])


@pytest.mark.parametrize("leaves", [0, -2, 2, 3])
def test_a_subtree_that_cannot_start_there_is_refused(leaves):
    tree = Frontier()
    tree.add(bytes(32))
    with pytest.raises(ValueError, match="No subtree"):
        tree.add(bytes(32), leaves)
