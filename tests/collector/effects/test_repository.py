import subprocess

import pytest

from collector.effects.disk.git_index import tracked
from collector.effects.disk.probe import Probe


@pytest.fixture
def git(tmp_path):
    def run(*arguments):
        env = {"HOME": str(tmp_path), "PATH": "/usr/bin:/bin"}
        subprocess.run(["git", *arguments], cwd=tmp_path, env=env, check=True)

    for name in ("src/a.py", "src/b.py", "docs/src/a.py", "src.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("staged")
    run("init", "-q")
    run("add", ".")
    (tmp_path / "src/a.py").write_text("changed since")
    (tmp_path / "src/new.py").touch()
    return run


def changes(top, name):
    return tracked(Probe(str(top), str(top)), str(top.resolve() / name))


@pytest.mark.parametrize(
    ("name", "expected"),
    [("src", [True, False]), ("src/a.py", [True]), ("docs", [False]), ("src/new.py", [])],
)
def test_it_tells_which_tracked_files_have_changed(git, tmp_path, name, expected):
    assert changes(tmp_path, name) == expected


def test_it_does_not_guess_from_an_index_with_compressed_names(git, tmp_path):
    git("update-index", "--index-version", "4")
    assert changes(tmp_path, "src/b.py") is None
