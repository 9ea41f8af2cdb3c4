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


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("rclone purge --config /etc/rclone.conf remote:bucket", "asked"),
        ("rclone purge /srv/data --transfers 4", "asked"),
        ("rclone purge /srv", "blocked"),
        ("rclone purge -n /srv", "allowed"),
        ("rclone purge --dry-run /srv", "allowed"),
    ],
)
def test_a_purge_is_a_teardown_unless_it_is_surely_local(workspace, command, verdict):
    assert workspace.decide(command)["verdict"] == verdict


def test_a_copy_whose_words_are_all_values_of_options_writes_nothing(workspace):
    assert kinds(workspace, "aws --profile s3 --region cp") == set()
