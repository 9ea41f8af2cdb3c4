import random
import shutil

import pytest

from collector.shell import ShellError
from collector.shell.parser import parse
from tests.collector.shell.peers import Outcome, bash_accepts, compare, is_checked_alike
from tests.collector.shell.scripts import damaged, installed, read, script
from tests.collector.shell.trees import outline

needs_bash = pytest.mark.skipif(
    not (shutil.which("bash") and bash_accepts("a |& b") and not bash_accepts("a $(fi)")),
    reason="needs bash 5.2 or later, which checks the syntax within $(...)",
)
needs_shfmt = pytest.mark.skipif(not shutil.which("shfmt"), reason="needs shfmt")


def accepts(source):
    try:
        parse(source)
    except ShellError:
        return False
    return True


@needs_bash
@needs_shfmt
def test_it_agrees_with_bash_and_shfmt_on_generated_scripts():
    outcomes = {source: compare(source) for source in map(script, range(300))}
    others = {source: each for source, each in outcomes.items() if each is not Outcome.SAME}
    # Such as a `case` within arithmetic, whose lone bracket bash miscounts.
    assert set(others.values()) <= {Outcome.AMBIGUOUS}, others
    assert len(others) < 10


@needs_bash
@needs_shfmt
@pytest.mark.slow
def test_it_agrees_with_bash_and_shfmt_on_installed_scripts():
    paths = installed()
    sample = random.Random(0).sample(paths, min(len(paths), 200))
    outcomes = {path: compare(read(path)) for path in sample}
    assert {path: each for path, each in outcomes.items() if each.is_fault} == {}
    assert list(outcomes.values()).count(Outcome.SAME) > 0.8 * len(sample)


@needs_bash
def test_it_rejects_the_damaged_scripts_that_bash_rejects():
    sources = list(filter(is_checked_alike, map(damaged, range(900))))
    verdicts = {source: bash_accepts(source) for source in sources}
    assert [source for source in sources if accepts(source) != verdicts[source]] == []
    assert 50 < sum(verdicts.values()) < len(verdicts) - 50


def test_it_reads_the_same_wherever_a_line_is_continued():
    # These keep a backslash and newline as they are, or give the backslash another meaning.
    literal = ("'", "#", "\\")
    sources = [each for each in map(script, range(600)) if not any(map(each.count, literal))]
    assert len(sources) > 50
    for source in sources:
        assert outline(parse("\\\n".join(source))) == outline(parse(source)), source
