import pytest

from collector.effects.programs.phrases import meaning

TABLE = {
    "harmless": "delete pod !--all",
    "teardown": "delete, apply -destroy, scale --replicas=0, cloud ... remove|rm, s3 delete-*",
}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("delete ns a", True),
        ("--context a -v -n=b DELETE ns", True),
        ("auth can-i delete", False),
        ("get --label=x delete", False),
        ("delete -n a pod b", False),
        ("delete pod --all", True),
        ("delete ns --dry-run=client", False),
        ("delete ns --dry-run=none", True),
        ("delete --help", False),
        ("apply", False),
        ("-chdir=a apply -lock=false -destroy", True),
        ("scale a --replicas 0", True),
        ("scale a --replicas=2", False),
        ("cloud rm", True),
        ("cloud sql instances remove a", True),
        ("cloud sql instances list", False),
        ("s3 delete-bucket", True),
        ("", False),
    ],
)
def test_it_reads_a_subcommand_whatever_options_surround_it(line, expected):
    assert meaning(line.split(), TABLE) == "teardown" * expected
