"""The docs name only files that exist. Write a source path in backticks, from the project's top."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FOLDERS = "benchmarks collector dashboard deploy docs static templates tests .ci".split()
SOURCE_PATH = re.compile(rf"(?<![\w./~*-])(?:{'|'.join(map(re.escape, FOLDERS))})/[\w./*@-]*")
BENCHMARK = re.compile(r"\bbenchmarks\.(\w+)")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose_of(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text())


def paths_in(text):
    code = " ".join(re.findall(r"`([^`]+)`", text))
    modules = [f"benchmarks/{name}.py" for name in BENCHMARK.findall(code)]
    return SOURCE_PATH.findall(code) + modules


def anchors_of(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"(?m)^#+ (.+)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@each_page
def test_each_source_path_exists(page):
    assert [path for path in paths_in(prose_of(page)) if not any(ROOT.glob(path))] == []


@each_page
def test_each_relative_link_resolves(page):
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose_of(page))
    assert [link for link in links if not resolves(link, page)] == []


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [
        page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name}" not in readme
    ] == []


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("See `collector/model.py` and `templates/`.", ["collector/model.py", "templates/"]),
        ("`make test ARGS=tests/test_docs.py`", ["tests/test_docs.py"]),
        ("`python -m benchmarks.hooks`", ["benchmarks/hooks.py"]),
        ("`~/app/docs/a.md`, `./tests/` and collector/model.py", []),
    ],
)
def test_it_knows_a_source_path_from_other_text(text, paths):
    assert paths_in(text) == paths
