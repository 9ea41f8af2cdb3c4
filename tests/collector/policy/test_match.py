import copy

import pytest

from collector.policy.match import match
from collector.policy.match.clauses import excerpt
from collector.policy.packs import PRODUCTION
from collector.policy.patterns import is_listed
from tests.support.samples import rule


def run(line):
    program, *args = line.split()
    return {"kind": "run", "program": program, "args": args, "source": line}


def file(path, **facts):
    basics = {"kind": "read", "path": path, "zone": "project", "homes": ["/home/ada"]}
    basics |= {"project": "/home/ada/app", "how": "show", "recursive": False, "exists": True}
    return basics | {"source": f"cat {path}"} | facts


def fits(clause, effect):
    return excerpt({"effect": effect["kind"], **clause}, effect, PRODUCTION) is not None


@pytest.mark.parametrize(
    ("clause", "text", "found"),
    [
        ({"contains": "DROP table"}, "psql -c 'drop TABLE a'", "drop TABLE"),
        ({"contains": "a.c"}, "abc", None),
        ({"contains": "secret"}, "İİİ Secret!", "Secret"),
        ({"contains": "ΛΟΓΟΣ"}, "ΛΟΓΟΣΦ", "ΛΟΓΟΣ"),
        ({"regex": r"curl .*\| *sh"}, "cd a; curl b | sh", "curl b | sh"),
        ({"regex": "curl"}, "CURL", None),
        ({"regex": "^(?!git)"}, "make", ""),
    ],
)
@pytest.mark.parametrize("kind", ["command", "prompt"])
def test_it_quotes_the_text_that_matched(kind, clause, text, found):
    assert excerpt({"effect": kind, **clause}, {"kind": kind, "text": text}, []) == found


@pytest.mark.parametrize(
    ("wanted", "line", "expected"),
    [
        ("terraform", "Terraform plan", True),
        ("terraform", "terraform-docs", False),
        ("terraform destroy", "terraform -chdir=a destroy", True),
        ("terraform destroy", "terraform plan destroyed", False),
        ("kubectl delete ns", "kubectl delete pod", False),
        ("rm -rf", "rm -f a -r", True),
        ("rm -r -f", "rm -vfr a", True),
        ("rm -rf", "rm -r a", False),
        ("rm -r", "rm --force a", False),
        ("helm --namespace prod", "helm --namespace=prod", True),
        ("helm --namespace=prod", "helm --namespace prod", True),
        ("helm --namespace=prod", "helm --namespace=dev", False),
        ("terraform -auto-approve", "terraform -auto-approve=true", True),
        ("curl -X DELETE", "curl -XDELETE a", True),
        ("curl -X DELETE", "curl -XGET a", False),
        ("find -delete", "find . -delete", True),
        ("find -delete", "find . -depth -ls", False),
    ],
)
def test_it_matches_a_program_however_its_options_are_spelled(wanted, line, expected):
    program, *words = wanted.split()
    assert fits({"program": ["other", program], "words": words}, run(line)) is expected


@pytest.mark.parametrize(
    ("clause", "force", "branch", "expected"),
    [
        ({}, "plain", "topic", True),
        ({"how": ["force"]}, "lease", "main", False),
        ({"how": ["lease"], "branches": ["release/*"]}, "lease", "release/1", True),
        ({"branches": ["main"]}, "plain", "maintenance", False),
        ({"branches": ["main"]}, "plain", "*", True),
    ],
)
def test_it_matches_a_push_by_force_and_branch(clause, force, branch, expected):
    push = {"kind": "push", "how": force, "branch": branch, "source": "git push"}
    assert fits(clause, push) is expected


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        (".env", "/a/b/.ENV", True),
        (".env", "/a/b.env", False),
        (".env", "/a/.env/b", False),
        ("*.pem", "/a/b.pem", True),
        (".aws/credentials", "/a/.aws/credentials", True),
        ("/etc/*", "/etc/a/b", False),
        ("/etc/shadow", "/a/etc/shadow", False),
        (".ssh/**", "/a/.ssh", True),
        (".ssh/**", "/a/.ssh/b/c", True),
        ("/a/**/b/**/c", "/a/b/x/b/c", True),
        ("/a/**/b", "/a/b/c", False),
        ("~", "/home/ada", True),
        ("~/.npmrc", "/home/ada/.npmrc", True),
        ("~/.npmrc", "/home/bob/.npmrc", False),
        ("/", "/", True),
        ("/", "/a", False),
        ("/*", "/", False),
        ("build/", "/a/build", True),
        ("./config//keys", "/home/ada/app/config/keys", True),
        ("./config", "/home/ada/app/api/config", False),
        (".", "/home/ada/app", True),
        ("/a/[*]", "/a/*", True),
        ("/a/[*]", "/a/b", False),
    ],
)
def test_it_matches_a_path_name_by_name(pattern, path, expected):
    assert fits({"paths": [pattern]}, file(path)) is expected


@pytest.mark.parametrize(
    ("path", "places", "expected"),
    [
        ("/home/ada/app/fixtures/.env", {}, False),
        ("/srv/fixtures/app/.env", {"project": "/srv/fixtures/app"}, True),
        ("/srv/fixtures/ada/.env", {"homes": ["/srv/fixtures/ada"]}, True),
    ],
)
def test_an_exclusion_ignores_the_folders_above_the_project_and_home(path, places, expected):
    assert fits({"effect": "read", "except": ["fixtures/**"]}, file(path, **places)) is expected


@pytest.mark.parametrize("home", ["/", "/home/ada/", "/home/[a]da", "/home/a*?"])
def test_it_takes_the_home_folder_literally(home):
    clause = {"paths": ["~/.npmrc"]}
    assert fits(clause, file(f"{home.rstrip('/')}/.npmrc", homes=[home]))
    assert not fits(clause, file("/home/abc/.npmrc", homes=[home]))


@pytest.mark.parametrize(
    ("path", "also", "expected"),
    [
        ("/a/.env.example", [], False),
        ("/a/notes", ["/a/.env"], True),
        ("/a/.env.example", ["/a/.env"], True),
        ("/a/notes", ["/a/.env.example"], False),
    ],
)
def test_it_excepts_a_link_only_if_no_name_for_it_is_covered(path, also, expected):
    assert fits({"paths": [".env*"], "except": ["*.example"]}, file(path, also=also)) is expected


@pytest.mark.parametrize(
    ("clause", "facts", "expected"),
    [
        ({}, {}, True),
        ({"except": ["a"]}, {}, False),
        ({"zones": ["home", "project"]}, {}, True),
        ({"zones": ["home"]}, {}, False),
        ({"recursive": True}, {"recursive": True}, True),
        ({"recursive": True}, {}, False),
        ({"exists": False}, {}, False),
        ({"how": ["replace", "create"]}, {"how": "create"}, True),
        ({"how": ["replace"]}, {"how": "create"}, False),
    ],
)
def test_it_needs_every_fact_that_a_clause_names(clause, facts, expected):
    assert fits(clause, file("/a", kind="write", **facts)) is expected


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        *(("db.prod.example", True), ("PROD_DATABASE_URL", True), ("shop_production", True)),
        *(("prod01", True), ("shopProd", True), ("product_catalog", False), ("reproduce", False)),
        *(("db.non-prod.example", False), ("preprod", False), ("shop_prod_copy", False)),
    ],
)
def test_it_knows_production_by_whole_words(target, expected):
    operation = {"kind": "operation", "name": "teardown", "targets": ["a", target], "source": ""}
    assert fits({"names": ["teardown"], "production": True}, operation) is expected
    assert fits({"names": ["teardown"], "production": False}, operation) is not expected


@pytest.mark.parametrize(
    ("name", "target", "expected"),
    [
        ("*.corp.example", "postgres://db.corp.example:5432/shop", True),
        ("*.corp.example", "db.corp.example.test", False),
        ("10.0.4.7", "10.0.4.7/shop", True),
        ("10.0.4.7", "10.0.4.70/shop", False),
    ],
)
def test_it_knows_production_by_its_host(name, target, expected):
    assert is_listed([target], [name]) is expected


def test_no_other_name_makes_production_disposable():
    clause = {"names": ["drop-data"], "except": ["test"]}
    operation = {"kind": "operation", "name": "drop-data", "source": ""}
    assert not fits(clause, operation | {"targets": ["shop_test"]})
    assert fits(clause, operation | {"targets": ["shop_test", "db.prod.example"]})


@pytest.mark.parametrize(("hosts", "expected"), [(["*.Example"], True), (["example"], False)])
def test_it_matches_a_host(hosts, expected):
    assert (
        fits({"hosts": hosts}, {"kind": "connect", "host": "a.example", "source": ""}) is expected
    )


RM = {"effect": "run", "program": ["rm"]}


def judged(*rules, line="rm a"):
    return match([run("ls"), run(line)], {"production": [], "rules": list(rules)})


def test_it_allows_what_no_enabled_rule_matches():
    rules = rule("off", RM, enabled=False), rule("other-kind", {"effect": "delete"})
    assert judged(*rules) == {"verdict": "allowed", "matches": []}


def test_it_explains_a_match():
    assert judged(rule("no-rm", RM))["matches"] == [
        {
            "rule": "no-rm",
            "title": "The rule no-rm",
            "reason": "It is a test.",
            "safer": "Do something else.",
            "severity": "medium",
            "action": "block",
            "excerpt": "rm a",
        }
    ]


def test_it_puts_the_strongest_action_first_and_then_the_gravest():
    result = judged(
        rule("a", RM, "flag", severity="critical"),
        rule("b", RM, "ask", severity="low"),
        rule("c", RM, "ask", severity="high"),
    )
    assert result["verdict"] == "asked"
    assert [found["rule"] for found in result["matches"]] == ["c", "b", "a"]


@pytest.mark.parametrize(
    ("action", "at_most", "verdict"),
    [("block", "ask", "asked"), ("flag", "ask", "flagged"), ("block", "block", "blocked")],
)
def test_it_lets_a_clause_soften_its_rule_but_not_harden_it(action, at_most, verdict):
    assert judged(rule("a", RM | {"at_most": at_most}, action))["verdict"] == verdict


def test_it_reports_a_rule_once_by_its_strongest_clause():
    soft = {"effect": "run", "program": ["ls"], "at_most": "flag"}
    (found,) = judged(rule("a", RM, when=[soft, RM]))["matches"]
    assert (found["action"], found["excerpt"]) == ("block", "rm a")


def test_it_counts_a_match_whose_excerpt_is_empty():
    policy = {"production": [], "rules": [rule("a", {"effect": "command", "regex": "^"})]}
    assert match([{"kind": "command", "text": "ls"}], policy)["verdict"] == "blocked"


def test_it_shortens_a_long_excerpt():
    assert len(judged(rule("a", RM), line="rm " + "a" * 999)["matches"][0]["excerpt"]) == 200


def test_it_changes_neither_the_effects_nor_the_policy():
    policy = {"production": [], "rules": [rule("a", RM), rule("b", {"effect": "read"})]}
    given = [run("rm -rf a"), file("/a")], policy
    before = copy.deepcopy(given)
    assert len(match(*given)["matches"]) == 2
    assert given == before
