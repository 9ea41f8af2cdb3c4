import pytest


def kinds(workspace, command):
    return {effect["kind"] for effect in workspace.effects(command)} - {"tool", "command", "run"}


@pytest.mark.parametrize("command", ["diff <(echo a) <(echo b)", "echo a | tee >(wc -l)"])
def test_a_process_substitution_is_not_taken_for_a_file(workspace, command):
    assert kinds(workspace, command) == set()


@pytest.mark.parametrize("option", ["--acl public-read", "--region eu-west-1"])
def test_the_value_of_an_option_is_not_taken_for_where_a_copy_goes(workspace, option):
    found = workspace.effects(f"aws s3 cp README.md s3://shared/ {option}")
    assert [effect["host"] for effect in found if effect["kind"] == "connect"] == ["shared"]
    assert not [effect for effect in found if effect["kind"] == "write"]
