"""The longer outputs are abridged from runs of the real tools on tiny projects."""

import subprocess
import sys

import pytest

from collector.tasks.counts import counts_in, counts_in_junit

JEST = """ FAIL  ./a.test.js
  ● halves
 FAIL  ./b.test.js
  ● Test suite failed to run

Test Suites: 2 failed, 2 total
Tests:       1 failed, 1 skipped, 1 todo, 2 passed, 5 total
Snapshots:   0 total
"""
VITEST = """⎯⎯⎯⎯⎯⎯ Failed Suites 1 ⎯⎯⎯⎯⎯⎯⎯
⎯⎯⎯⎯⎯⎯⎯ Failed Tests 1 ⎯⎯⎯⎯⎯⎯⎯
 Test Files  2 failed (2)
      Tests  1 failed | 2 passed | 1 skipped | 1 todo (5)
"""
GO = """ok  \tshop/a\t0.007s
--- FAIL: TestHalf (0.00s)
    --- FAIL: TestHalf/odd (0.00s)
FAIL
FAIL\tshop/b\t0.011s
FAIL\tshop/c [build failed]
?   \tshop/d\t[no test files]
FAIL
"""
GO_VERBOSE = """=== RUN   TestAdd
--- PASS: TestAdd (0.00s)
    --- PASS: TestAdd/one (0.00s)
--- PASS: TestJoin (0.00s)
--- SKIP: TestLater (0.00s)
PASS
ok  \tshop/a\t0.004s
--- PASS: TestOk (0.00s)
--- FAIL: TestHalf (0.00s)
FAIL\tshop/b\t0.006s
"""
GO_JSON = """{"Time":"2026-12-26T06:40:07Z","Action":"pass","Package":"shop/b","Test":"TestOk"}
{"Action":"fail","Package":"shop/b","Test":"TestHalf/odd","Elapsed":0}
{"Action":"fail","Package":"shop/b","Test":"TestHalf","Elapsed":0}
{"Action":"fail","Package":"shop/b","Elapsed":0.009}
{"Action":"fail","Package":"shop/c","Elapsed":0,"FailedBuild":"shop/c [shop/c.test]"}
{"Action":"skip","Package":"shop/d","Elapsed":0}
"""
CARGO = """test result: ok. 2 passed; 0 failed; 1 ignored; 0 measured; 0 filtered out
     Running tests/it.rs (target/debug/deps/it-d6c00e1614d165e9)
test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.15s
"""
NEXTEST = """    test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 1 filtered out
     Summary [   0.215s] 4 tests run: 3 passed, 1 failed, 1 skipped
"""
OUTPUTS = [
    ("===== 1 failed, 2 passed, 1 skipped, 1 xfailed, 1 error in 0.06s =====", (2, 2)),
    ("12 passed, 3 warnings, 4 subtests passed in 61.20s (0:01:01)", (12, 0)),
    ("no tests ran in 0.01s", (0, 0)),
    ("Ran 1 test in 0.000s\n\nOK", (1, 0)),
    ("Ran 1 test in 0.000s\n\nFAILED (failures=3)", (0, 3)),
    (JEST, (2, 2)),
    ("  ● Test suite failed to run\nSummary of all failing tests\n" + JEST, (2, 2)),
    (VITEST, (2, 2)),
    ("      Tests  2 passed (2)\n     Errors  1 error", (2, 1)),
    (GO, (1, 2)),
    ("ok  \tshop/a\t(cached)\nok  \tshop/b\t0.005s [no tests to run]", (1, 0)),
    (GO_VERBOSE, (3, 1)),
    ("=== RUN   TestLater\n--- SKIP: TestLater (0.00s)\nok  \tshop/a\t0.004s", (0, 0)),
    (GO_JSON, (1, 2)),
    (CARGO, (3, 1)),
    (NEXTEST, (3, 1)),
    (JEST + CARGO + "4 passed in 0.10s", (9, 3)),
    ("", None),
    ("ok then\nWe saw that 3 passed in 2s\nFAIL", None),
    ("9" * 5000 + " passed in 1s", None),
]
PROJECT = """import unittest

class Shop(unittest.TestCase):
    def test_adds(self): pass
    def test_halves(self):
        print(self.id(), "runs a suite of its own", "=== 9 passed in 0.01s ===" * LOUD, sep="\\n")
        self.fail()
    def test_divides(self): 1 / 0
    @unittest.skip("later")
    def test_rounds(self): pass
    @unittest.expectedFailure
    def test_sorts(self): self.fail()
"""
REPORT = """<testsuites tests="99"><testsuite><testcase name="税"/><testsuite>
<testcase><failure/><error/></testcase><testcase><error/></testcase><testcase><skipped/></testcase>
<testcase status="notrun"/><testcase><flakyFailure/><system-out>error</system-out></testcase>
</testsuite></testsuite></testsuites>"""


@pytest.mark.parametrize(("output", "counts"), OUTPUTS, ids=range(len(OUTPUTS)))
def test_it_reads_summaries_whatever_their_colours_and_line_ends(output, counts):
    assert counts_in(output) == counts
    assert (
        counts_in("".join(f"\x1b[1;32m{line}\x1b[0m\r\n" for line in output.split("\n"))) == counts
    )


@pytest.mark.parametrize("runner", ["unittest", "pytest", "pytest -q --color=yes --junitxml=r.xml"])
def test_it_reads_the_real_python_runners(runner, tmp_path):
    (tmp_path / "test_shop.py").write_text(f"{PROJECT}\nLOUD = {'pytest' in runner}")
    done = subprocess.run(
        [sys.executable, "-m", *runner.split()],
        cwd=tmp_path,
        env={"HOME": str(tmp_path), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert counts_in(done.stdout + done.stderr) == (1, 2)
    if "junit" in runner:
        assert counts_in_junit((tmp_path / "r.xml").read_bytes()) == (1, 2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_it_counts_the_cases_of_a_report_at_any_depth(encoding):
    report = f'<?xml version="1.0" encoding="{encoding}"?>{REPORT}'
    assert counts_in_junit(report.encode(encoding)) == (2, 2)


@pytest.mark.parametrize(
    ("data", "counts"),
    [
        (b"\xef\xbb\xbf<testsuites/>", (0, 0)),
        (b'<testsuite xmlns="urn:a"><testcase><error/></testcase></testsuite>', (0, 1)),
        (b"", None),
        (b"<html/>", None),
        (b"<testsuite><testcase/>", None),
        (b'<?xml version="1.0" encoding="runes"?><testsuite/>', None),
    ],
)
def test_it_tells_an_empty_report_from_a_broken_one(data, counts):
    assert counts_in_junit(data) == counts
