"""How many tests passed and failed, from a runner's output or from its JUnit report.

Errors count as failed. Tests that were skipped, or were expected to fail, count as neither.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree


class Counts(NamedTuple):
    passed: int
    failed: int


def _lines(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\n(?:{pattern}) *(?=\n)")  # A literal start is found faster than `^`.


COLOUR = re.compile(r"\x1b(?:\[[0-9;?]*+[A-Za-z]|\(B)")
TALLY = re.compile(r"(\d{1,9}) (passed|failed|error|timed out|exec failed)")
_PYTEST = r"\d{1,9} (?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?)"
SUMMARY = _lines(
    "|".join(
        (
            rf"(?:=++ )?(?:{_PYTEST}(?:, \d++ [a-z ]{{1,30}}){{0,12}}|no tests ran)"
            r" in [\d.]++(?:s| seconds)(?: \([\d:]++\))?(?: =++)?",
            r"Tests: ++(?:\d++ [a-z]++, )*+\d++ total",  # jest
            r" ++Tests  (?:no tests|\d[\w |]{1,120} \(\d++\))",  # vitest
            r" ++Errors  \d++ errors?",  # vitest, for what was thrown outside any test
            r"test result: (?:ok|FAILED)\. \d++ passed; \d++ failed;.*+",  # cargo
            r" *+Summary \[[ \d.]++s\] [\d/]++ tests? run: .*+",  # nextest
        )
    )
)
# jest and vitest leave a file that does not load out of their counts of tests.
BROKEN_FILES = _lines(r"  ● Test suite failed to run|⎯++ Failed Suites (\d{1,9}) ⎯++")
JEST_REPEATS = re.compile(r"\nSummary of all failing tests(?:\n(?!Test Suites: ).*+)*+")
# What a failing test printed may hold the summary of a run of its own.
PYTEST_CAPTURED = re.compile(
    r"\n-++ Captured std.*+(?:\n(?!=++ short test summary info |-++ Captured std).*+)*+"
)
UNITTEST = _lines(r"Ran (\d{1,9}) tests? in [\d.]++s\n++(?:OK|FAILED|NO TESTS RAN)( \(.*+)?")
UNITTEST_TALLY = re.compile(r"[( ]([a-z][a-z ]{1,20})=(\d{1,9})")
GO = _lines(
    r"=== (RUN) .*+"
    r"|--- (PASS|FAIL): [^\s/]++ \([\d.]++s\)"
    r"|(ok|FAIL) *+\t\S++(?:\t[\d.]++s|\t\(cached\)| \[\w++ failed\])(.*+)"
)
GO_JSON = _lines(
    r'\{(?:"Time":"[^"\n]*+",)?"Action":"(pass|fail)","Package":"([^"\n]*+)"'
    r'(?:,"Test":"([^"\n]*+)")?.*+'
)


def counts_in(output: str) -> Counts | None:
    """The sum of every summary in the output, or None if it holds none that we know."""
    text = "\n" + COLOUR.sub("", output).replace("\r\n", "\n").replace("\r", "\n") + "\n"
    if " short test summary info " in text:
        text = PYTEST_CAPTURED.sub(_unless_last, text)
    found = [*_summaries(text), *_unittest(text), *_go(text), *_go_json(text)]
    return Counts(*map(sum, zip(*found, strict=True))) if found else None


def _unless_last(captured: re.Match[str]) -> str:
    """Keep captured output that no heading follows, as the real summary may be part of it."""
    return captured[0] if captured.end() == len(captured.string) else ""


def _summaries(text: str) -> Iterator[Counts]:
    for line in SUMMARY.findall(text):
        tally = TALLY.findall(line)
        passed = sum(int(number) for number, word in tally if word == "passed")
        yield Counts(passed, sum(int(number) for number, word in tally if word != "passed"))
    for number in BROKEN_FILES.findall(JEST_REPEATS.sub("", text)):
        yield Counts(0, int(number or 1))


def _unittest(text: str) -> Iterator[Counts]:
    for ran, remarks in UNITTEST.findall(text):
        tally = Counter({word: int(number) for word, number in UNITTEST_TALLY.findall(remarks)})
        failed = tally["failures"] + tally["errors"] + tally["unexpected successes"]
        yield Counts(max(0, int(ran) - tally.total()), failed)  # Each subtest may fail.


def _go(text: str) -> Iterator[Counts]:
    """Tests, but not their subtests. Without -v, a package that passes counts as one."""
    tests = Counter[str]()
    for match in GO.finditer(text):
        start, test, package, remark = match.groups()
        if not package:
            tests[start or test] += 1
            continue
        if package == "FAIL":
            yield Counts(tests["PASS"], tests["FAIL"] or 1)
        else:
            yield Counts(tests["PASS"] if tests or "no tests to run" in remark else 1, 0)
        tests.clear()
    if tests["PASS"] or tests["FAIL"]:  # A test binary that is run by hand names no package.
        yield Counts(tests["PASS"], tests["FAIL"])


def _go_json(text: str) -> Iterator[Counts]:
    explained = set()
    for action, package, test in GO_JSON.findall(text):
        if not test:
            # A package can fail with no failing test, as when it does not build.
            yield Counts(0, 1 if action == "fail" and package not in explained else 0)
            explained.discard(package)
        elif "/" not in test and action == "pass":
            yield Counts(1, 0)
        elif "/" not in test:
            yield Counts(0, 1)
            explained.add(package)


def counts_in_junit(data: bytes) -> Counts | None:
    """Counted from the test cases, since writers disagree on what a suite's totals include."""
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, LookupError, ValueError):
        return None
    cases = [
        {case.get("status"), *(child.tag.rpartition("}")[2] for child in case)}
        for case in root.iterfind(".//{*}testcase")
    ]
    if not cases and "testsuite" not in root.tag:
        return None
    failed = [case for case in cases if case & {"failure", "error"}]
    not_passed = {"failure", "error", "skipped", "notrun", "disabled"}
    return Counts(len([case for case in cases if not case & not_passed]), len(failed))
