import pytest

from tests.support.projects import install, said, script, write

STYLES = {
    "ruff": ("ruff.toml", "", "a.py", "x=[ 1 ]", "x = [1]\n"),
    "black": ("pyproject.toml", "[tool.black]", "src/a.py", "x=[ 1 ]", "x = [1]\n"),
    "prettier": (".prettierrc.json", "{}", "a.ts", "let  a=1", "let a = 1;\n"),
    "gofmt": ("go.mod", "module a", "a.go", "package  a", "package a\n"),
    "rustfmt": ("Cargo.toml", 'edition = "2021"', "a.rs", "async  fn a(){}", "async fn a() {}\n"),
}


@pytest.mark.parametrize("tool", STYLES)
def test_it_formats_with_the_projects_own_tool_and_then_has_nothing_to_say(bench, tool):
    sign, setting, name, before, after = STYLES[tool]
    write(bench.project, {sign: setting, name: before})
    install(bench.project, tool)

    answer = bench.use("format").edited(name)

    assert (bench.project / name).read_text() == after
    assert said(answer) == [f"done: Formatted with {tool}"]
    assert said(bench.edited(name)) == []


def test_a_project_that_is_not_set_up_for_a_tool_is_left_alone(bench):
    write(bench.project, {"a.py": "x=1", "pyproject.toml": "[project]"})
    install(bench.project, "ruff")

    assert said(bench.use("format").use("lint").edited("a.py")) == []
    assert (bench.project / "a.py").read_text() == "x=1"


def test_a_file_outside_the_project_is_left_alone(bench):
    write(bench.home, {"a.py": "x=1", "shop/ruff.toml": ""})
    (bench.project / "link.py").symlink_to("../a.py")
    install(bench.project, "ruff")

    assert said(bench.use("format").edited("link.py")) == []
    assert (bench.home / "a.py").read_text() == "x=1"


@pytest.mark.parametrize(
    "name", ["--help.tf", "a b.tf", "$(touch no).tf", "{folder}.tf", "a\nb.tf"]
)
def test_an_admins_tool_gets_the_name_as_one_argument(bench, name):
    write(bench.project, {name: ""})
    script(bench.home / "bin/tidy", 'printf "%s|" "$@" > ../arguments')

    bench.use("format", commands=[{"files": "*.tf", "run": "tidy -w {file}"}]).edited(name)

    assert (bench.home / "arguments").read_text() == f"-w|{bench.project / name}|"


def test_claude_gets_the_findings_of_the_formatted_file(bench):
    write(bench.project, {"ruff.toml": "", "a.py": "x=1;print(missing)"})
    install(bench.project, "ruff")

    answer = bench.use("lint").use("format").edited("a.py")

    assert "a.py:2:7: F821" in answer.context[1]
    assert "missing" not in str(answer.reports)
    assert not answer.refusal


@pytest.mark.parametrize(
    ("tool", "content", "cause"),
    [
        (None, "a", "the project uses tidy, and it is not installed"),
        ("sleep 60", "a", "tidy took more than 1 s"),
        ("exit 3", "a", "tidy could not format a.tf (status 3)"),
        ("true", "a\0b", "a.tf is binary"),
        ("true", "a" * (1024 * 1024 + 1), "a.tf is larger than 1 MiB"),
    ],
    ids=["missing", "hanging", "failing", "binary", "huge"],
)
def test_trouble_is_skipped_with_its_cause(bench, tool, content, cause):
    write(bench.project, {"a.tf": content})
    if tool:
        script(bench.home / "bin/tidy", tool)

    answer = bench.use("format", timeout=1, commands=[{"files": "*.tf", "run": "tidy"}]).edited(
        "a.tf"
    )

    assert (said(answer), answer.context, answer.refusal) == (
        [f"skipped: Skipped, as {cause}"],
        [],
        "",
    )
    assert (bench.project / "a.tf").read_text() == content


def test_each_file_of_an_edit_is_formatted(bench):
    write(bench.project, {"a.tf": "", "b.tf": ""})
    script(bench.home / "bin/tidy", 'echo tidy > "$1"')
    bench.use("format", commands=[{"files": "*.tf", "run": "tidy"}])
    call = bench.call("PostToolUse", tool_name="Write", tool_input={"file_path": "a.tf"})
    call["tool"]["requests"].append({"kind": "edit", "path": "b.tf", "replacements": []})

    assert said(bench.run(call)) == ["done: Formatted with tidy"] * 2
    assert (bench.project / "b.tf").read_text() == "tidy\n"
