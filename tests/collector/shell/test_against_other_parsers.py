import shutil
from itertools import filterfalse

import pytest

from collector.shell import ShellError
from collector.shell.parser import parse
from tests.collector.shell.scripts import bash_accepts, damaged, script, shfmt_commands
from tests.collector.shell.trees import outline, simple_commands, text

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


def is_ambiguous(source):
    """Such as a `case` within arithmetic, whose lone bracket bash miscounts. We refuse those."""
    try:
        parse(source)
    except ShellError as error:
        return "two ways" in str(error)
    return False


@pytest.fixture(scope="module")
def scripts():
    sources = list(filterfalse(is_ambiguous, map(script, range(300))))
    assert len(sources) > 290
    return sources


@needs_bash
def test_it_accepts_the_scripts_that_bash_accepts(scripts):
    for source in scripts:
        assert (accepts(source), bash_accepts(source)) == (True, True), source


@needs_bash
def test_it_rejects_the_damaged_scripts_that_bash_rejects():
    # Bash puts off reading backticks and here-documents, and we do not check tests or arithmetic.
    unchecked = ("`", "<<end", "<<-", "[[", "for ((")
    sources = [each for each in map(damaged, range(900)) if not any(map(each.count, unchecked))]
    verdicts = {source: bash_accepts(source) for source in sources}
    assert [source for source in sources if accepts(source) != verdicts[source]] == []
    assert 50 < sum(verdicts.values()) < len(verdicts) - 50


@needs_shfmt
def test_it_finds_the_simple_commands_that_shfmt_finds(scripts):
    for source in scripts:
        commands = [command.words for command in simple_commands(source) if command.words]
        found = sorted((text(words[0]), len(words)) for words in commands)
        assert found == shfmt_commands(source), source


def test_it_reads_the_same_wherever_a_line_is_continued():
    # These keep a backslash and newline as they are, or give the backslash another meaning.
    literal = ("'", "#", "\\")
    sources = [each for each in map(script, range(600)) if not any(map(each.count, literal))]
    assert len(sources) > 50
    for source in sources:
        assert outline(parse("\\\n".join(source))) == outline(parse(source)), source
