"""A rule about a script covers each way to start it, and an exclusion only the safe ones."""

import pytest

from collector.policy.index.build import build_index
from collector.policy.packs import default_policy
from dashboard.policies.rules.forms.conditions import run_of
from tests.support.samples import rule
from tests.support.workspace import index_without_keywords

DEPLOYS = """
    ./scripts/deploy.sh prod
    bash scripts/deploy.sh prod
    /bin/sh -eu ./scripts/deploy.sh --fast prod
    sudo zsh "$PWD/scripts/deploy.sh" prod
    cd scripts && bash deploy.sh prod
    source scripts/deploy.sh prod
    bash -c './scripts/deploy.sh prod'
    bash "$ROOT/deploy.sh" prod
"""
NO_DEPLOYS = """
    bash scripts/deploy.sh staging
    sh -n scripts/deploy.sh prod
    cat scripts/deploy.sh prod
    shellcheck scripts/deploy.sh prod
    sh scripts/lint.sh deploy.sh prod
    bash scripts/undeploy.sh prod
"""
FLUSHES = """
    python manage.py flush
    python3 manage.py flush --noinput
    .venv/bin/python3.12 -u ./manage.py flush
    ./manage.py flush
    uv run manage.py flush
    poetry run python src/manage.py flush
    docker compose exec web python3 manage.py flush
    echo 'print(1)' > manage.py; python3 manage.py flush
"""
NO_FLUSHES = """
    python3 manage.py migrate
    python3 other.py flush
    grep flush manage.py
    ruff check manage.py flush
"""


def stopped(workspace, commands, one):
    plain = default_policy() | {"rules": [one]}
    verdicts = {}
    for command in map(str.strip, commands.strip().splitlines()):
        decisions = [
            workspace.decide(command, policy=each)
            for each in (index_without_keywords(plain), build_index(plain))
        ]
        assert not any("cause" in decision for decision in decisions), command
        [verdicts[command]] = {decision["verdict"] != "allowed" for decision in decisions}
    return verdicts


@pytest.mark.parametrize(
    ("line", "covered", "others"),
    [
        ("./scripts/deploy.sh prod", DEPLOYS, NO_DEPLOYS),
        ("bash scripts/deploy.sh prod", DEPLOYS, NO_DEPLOYS + "sh tools/deploy.sh prod"),
        ("python manage.py flush", FLUSHES, NO_FLUSHES),
        ("python3 ./manage.py flush", FLUSHES, NO_FLUSHES),
        ("./manage.py flush", FLUSHES, NO_FLUSHES),
        ("uv run python manage.py flush", FLUSHES, NO_FLUSHES),
        ("node bin/seed.js", "./bin/seed.js\nbun bin/seed.js", "node --check ./bin/seed.js"),
        ("php artisan db:wipe", "./artisan db:wipe\nphp8.2 artisan db:wipe", "php artisan list"),
        ("pip install", "pip3 install a\npython3 -m pip install a", "pipx install a"),
        ("python -m pip install", "pip3.12 install a", "pip list"),
        ("python -m base64", "python3 -m base64", "base64 a"),
        ("python2", "python2.7 a.py", "python a.py\npython3 a.py"),
        ("python3.1", "python3.1", "python3.12"),
        ("bun install", "bun install", "install a b\n./install"),
        ("bash scripts/test", "scripts/test\nsh scripts/test", "test -f a"),
        ("sh ./install", "./install", "install -m 755 a b"),
        ("node .", "node .", ". ./a.sh"),
        ("python -m pytest", "pytest", "python a.py"),
        ("bash -x ci.sh", "bash -x ci.sh", "./ci.sh"),
    ],
    ids=lambda value: value if "\n" not in value else "",
)
def test_a_rule_covers_each_way_to_run_its_program(workspace, line, covered, others):
    one = rule("a", {"effect": "run", **run_of(line)})
    found = stopped(workspace, covered, one)
    assert found == dict.fromkeys(found, True)
    found = stopped(workspace, others, one)
    assert found == dict.fromkeys(found, False)


@pytest.mark.parametrize(
    ("line", "spared", "others"),
    [
        (
            "python manage.py migrate",
            "python3 manage.py migrate\n./manage.py migrate",
            "python3 /tmp/manage.py migrate\ncd api && ./manage.py migrate\n"
            "python3 other.py manage.py migrate\npython3 $FOLDER/manage.py migrate",
        ),
        (
            "./scripts/deploy.sh staging",
            "bash scripts/deploy.sh staging",
            "bash /tmp/deploy.sh staging\nbash ../deploy.sh staging\nbash $X/deploy.sh staging",
        ),
    ],
    ids=["manage.py", "deploy.sh"],
)
def test_an_exclusion_spares_only_the_projects_own_script(workspace, line, spared, others):
    clause = {"effect": "run", "program": ["manage.py", "deploy.sh", "other.py"]}
    one = rule("a", clause, unless={"runs": [run_of(line)]})
    found = stopped(workspace, spared, one)
    assert found == dict.fromkeys(found, False)
    found = stopped(workspace, others, one)
    assert found == dict.fromkeys(found, True)


@pytest.mark.parametrize(
    ("line", "excluded", "spared", "others"),
    [
        ("pip", "pip list", "pip3 list -v", "pip3 install list\n/tmp/pip3 list"),
        ("python", "python -m pytest", "python3 -m pytest", "python3 a.py -m pytest"),
        ("python -m pip", "python -m pip list", "pip list", "pip install list\n./pip list"),
    ],
)
def test_an_exclusion_covers_the_other_names_that_its_rule_does(
    workspace, line, excluded, spared, others
):
    one = rule("a", {"effect": "run", **run_of(line)}, unless={"runs": [run_of(excluded)]})
    assert not any(stopped(workspace, spared, one).values())
    assert all(stopped(workspace, others, one).values())
