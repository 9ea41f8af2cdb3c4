"""A rule for some repositories goes by the repository that each effect touches."""

import json
import subprocess

import pytest

from collector import agents
from collector.agents.claude.settings.compiler import compile_entries
from collector.effects.disk.locator import MAX_SEARCHED
from collector.effects.disk.probe import Probe
from collector.effects.disk.repository import plain_name
from collector.hooks.decision import decide
from collector.hooks.exceptions import apply_exceptions
from collector.policy.index.build import build_index
from collector.policy.match import match
from collector.policy.packs import default_policy
from collector.policy.packs.freeze import FREEZE
from collector.policy.patterns.repositories import covers, is_same, listed_name
from collector.redaction.capture import capture
from collector.redaction.levels import at_level
from tests.support.samples import rule

PASSWORD = "hunter" + "2x"
SHOP = "github.com/acme/shop"
REMOTES = {
    "shop": f"https://ada:{PASSWORD}@github.com/acme/shop.git",
    "blog": "git@github.com:acme/blog.git",
    "lib": "git@github.com:acme/lib.git",
    "renamed": "ssh://git@ssh.github.com:443/Acme/Shop",
    "short": "work:shop",
    "rival/shop": "git@github.com:rival/shop.git",
    "odd": "https://ada:a/b@github.com/acme/odd",
    "notes": "",
    "old/notes": "",
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("repositories").resolve()
    (home / ".gitconfig").write_text(
        '[user]\nname = T\nemail = t@test.example\n[protocol "file"]\nallow = always\n'
        '[url "git@github.com:acme/"]\ninsteadOf = work:\n'
    )

    def git(line):
        env = {"HOME": str(home), "PATH": "/usr/bin:/bin"}
        subprocess.run(["git", *line.split()], cwd=home, env=env, check=True, capture_output=True)

    for name, url in REMOTES.items():
        git(f"init -q -b main {name}")
        if url:
            git(f"-C {name} remote add origin {url}")
    for name in ("shop", "lib"):
        git(f"-C {name} commit --allow-empty -m first")
    git("-C shop worktree add ../hotfix")
    git("clone -q shop copies/trial")
    git(f"-C shop submodule add {home}/lib vendor/lib")
    git(f"-C shop/vendor/lib remote set-url origin {REMOTES['lib']}")
    git("-C lib remote add store git@github.com:acme/shop.git")
    git("-C lib config branch.main.pushRemote store")
    for name in ("shop/scripts/deploy.sh", "shop/k8s.yaml", "blog/scripts/deploy.sh"):
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).touch()
    (home / "blog/store").symlink_to(home / "shop")
    return home


@pytest.fixture
def judge(home):
    """The guard's decision, once its stored effects have given the same matches again."""

    def judge(project, given, *rules, tool="Bash", cwd=""):
        given = {"command": given} if isinstance(given, str) else given
        call = {"cwd": str(home / (cwd or project)), "tool_name": tool, "tool_input": given}
        policy = default_policy() | {"rules": list(rules)}
        decision = decide(
            agents.read(call), build_index(policy), Probe(str(home), str(home / project))
        )
        stored = capture(call, {"decision": decision})["hookwatch"]["decision"]
        replayed = match(stored["effects"], policy, stored["repository"])
        assert replayed["verdict"] == decision["verdict"]
        return decision

    return judge


def freeze(*repositories):
    return FREEZE | {"enabled": True, "repositories": list(repositories)}


TOUCH_SHOP = """
    git -C ../shop push
    git -C .. -C shop/scripts push origin main
    cd ../shop && git push
    (cd ../renamed; git push)
    cd ../short && git push
    cd store && git push
    env -C ../shop git push
    git --git-dir=../shop/.git push
    GIT_DIR=../shop/.git git push
    git -C ../hotfix push
    git -C ../lib push
    git push git@github.com:acme/shop.git main
    git push https://www.github.com/ACME/sh%6Fp.git/ main
    git push --repo=work:shop
    git push ../shop main
    git remote add other https://github.com/acme/shop && git push other
    git remote set-url origin https://github.com/acme/shop; git push
    git -c remote.origin.pushUrl=git@github.com:acme/shop push
    git clone git@github.com:acme/shop.git ../new && cd ../new && git push
    git -C ../shop worktree add ../new && cd ../new && git push
    git subtree push --prefix dist git@github.com:acme/shop.git pages
    gh -R acme/shop pr merge 12
    gh pr merge 12 --repo=github.com/acme/shop
    gh pr merge https://github.com/acme/shop/pull/12
    GH_REPO=acme/shop gh release create v1
    gh api -X PUT repos/acme/shop/pulls/1/merge
    make -C ../shop deploy
    npm --prefix ../shop run deploy
    terraform -chdir=../shop apply
    ../shop/scripts/deploy.sh
    bash ../shop/scripts/deploy.sh
    kubectl apply -f ../shop/k8s.yaml
    kubectl apply -f - < ../shop/k8s.yaml
    cat ../shop/k8s.yaml | envsubst | kubectl apply -f -
    make -C ../copies/trial deploy
    git clone ../shop ../new && cd ../new && make deploy
    cd ../shop && git clone . ../old/new && cd ../old/new && git push
    python -c 'import subprocess; subprocess.run(["git", "push"], cwd="../shop")'
"""
TOUCH_ANOTHER = """
    git -C ../blog push
    cd ../blog && git push origin main
    git -C ../rival/shop push
    git -C vendor/lib push
    git -C ../notes push
    gh -R acme/blog pr merge 12
    make -C ../blog deploy
    cat k8s.yaml; make -C ../blog deploy
    git clone git@github.com:acme/blog.git ../blog; cd ../blog && git push
    cd ../blog && ./scripts/deploy.sh
    git clone git@github.com:acme/blog.git ../new && cd ../new && git push
"""
UNDETERMINED = """
    cd "$FOLDER" && git push
    git -C ../$NAME push
    git --git-dir="$GIT" push
    git push "$REMOTE" main
    git push elsewhere main
    git submodule foreach git push
    git clone git@github.com:acme/blog.git ../shop; cd ../shop && git push
    git worktree add ../shop; make -C ../shop deploy
    cp -r ../shop copy && cd copy && git push
    gh -R "$REPOSITORY" pr merge 12
    ssh build 'cd /srv/site && git push'
    cd "$FOLDER" && make deploy
"""


@pytest.mark.parametrize(
    ("project", "commands", "verdicts"),
    [
        ("blog", TOUCH_SHOP, {SHOP: "blocked", "acme/wiki": "allowed"}),
        ("shop", TOUCH_ANOTHER, {SHOP: "allowed", f"!{SHOP}": "blocked"}),
        ("shop", "git push\ngh pr merge 1\nmake deploy", {"!acme/shop": "allowed"}),
        ("shop", "cd /tmp && make deploy\ngit push git@a.example:b/c", {SHOP: "blocked"}),
        ("blog", UNDETERMINED, {SHOP: "asked", "!acme/blog": "asked", "acme/blog": "blocked"}),
    ],
    ids=["from elsewhere", "to elsewhere", "left out", "from it", "undetermined"],
)
def test_a_freeze_goes_by_the_repository_that_is_touched(judge, project, commands, verdicts):
    lines = list(map(str.strip, commands.strip().splitlines()))
    for name, verdict in verdicts.items():
        found = {line: judge(project, line, freeze(name))["verdict"] for line in lines}
        assert found == dict.fromkeys(lines, verdict), name


@pytest.mark.parametrize(
    ("clause", "command"),
    [
        ({"effect": "write", "paths": ["*.sql"]}, "echo a > ../{}/db/new/a.sql"),
        ({"effect": "delete", "paths": ["*.sql"]}, "rm ../{}/$NAME.sql"),
        ({"effect": "run", "program": ["git"], "words": ["tag"]}, "git -C ../{} tag v1"),
    ],
)
def test_so_does_any_other_rule(judge, clause, command):
    limited = rule("a", clause, repositories=["acme/shop"])
    assert judge("blog", command.format("shop"), limited)["verdict"] == "blocked"
    assert judge("shop", command.format("blog"), limited)["verdict"] == "allowed"


def test_a_commands_text_belongs_to_every_repository_that_it_touches(judge):
    limited = rule("a", {"effect": "command", "contains": "tag"}, repositories=["acme/shop"])
    assert judge("blog", "git -C ../shop tag v1", limited)["verdict"] == "blocked"
    assert judge("blog", "git tag v1; cat $FILE", limited)["verdict"] == "allowed"


def test_written_text_belongs_to_its_files_repository(home):
    policy = default_policy()
    policy["rules"] = [rule("a", {"effect": "content", "contains": "x"}, repositories=["shop"])]
    for folder, verdict in (("shop", "blocked"), ("notes", "allowed")):
        given = {"file_path": f"{home}/{folder}/a.py", "content": "x"}
        call = {"tool_name": "Write", "tool_input": given}
        assert (
            decide(agents.read(call), build_index(policy), Probe(str(home), f"{home}/blog"))[
                "verdict"
            ]
            == verdict
        )


@pytest.mark.parametrize("name", ["acme/shop", "acme/lib"])
def test_a_submodules_file_belongs_to_both_repositories(judge, name):
    limited = rule("a", {"effect": "write"}, repositories=[name])
    assert judge("blog", "touch ../shop/vendor/lib/a", limited)["verdict"] == "blocked"


def test_a_file_in_no_repository_belongs_to_the_session(judge):
    limited = rule("a", {"effect": "read", "paths": ["~/.netrc"]}, repositories=["acme/shop"])
    assert judge("shop", "cd ../blog && cat ~/.netrc", limited)["verdict"] == "blocked"
    assert judge("blog", "cat ~/.netrc", limited)["verdict"] == "allowed"


@pytest.mark.parametrize(
    "command", ["psql -h prod-db -c 'drop table a'", "kubectl --context prod delete ns shop"]
)
def test_so_does_a_database_or_a_cluster(judge, command):
    assert judge("shop", f"cd ../blog && {command}", freeze(SHOP))["verdict"] == "blocked"
    assert judge("shop", command, freeze(SHOP), cwd="blog")["verdict"] == "blocked"
    assert judge("blog", command, freeze(SHOP))["verdict"] == "allowed"


@pytest.mark.parametrize(
    ("project", "name", "command", "verdict"),
    [
        ("rival/shop", "rival/shop", "cd ../../blog && rm -r ~/rival", "blocked"),
        ("shop/vendor/lib", "acme/lib", "rm -r ~/shop/vendor", "blocked"),
        ("blog", "rival/shop", "rm -r ~/rival", "asked"),
        ("blog", "rival/shop", "mv ~/rival ~/gone", "asked"),
        ("blog", "rival/shop", "rm -r ~/large", "asked"),
        ("blog", "rival/shop", "rm -r ~/small ~/missing ~/notes", "allowed"),
    ],
)
def test_a_recursive_effect_touches_the_repositories_below(
    judge, home, project, name, command, verdict
):
    for folder, count in (("small", 3), ("large", MAX_SEARCHED + 1)):
        for number in range(count):
            (home / folder / str(number)).mkdir(parents=True, exist_ok=True)
    decision = judge(project, command, rule("a", {"effect": "delete"}, repositories=[name]))
    assert decision["verdict"] == verdict


def test_a_repository_of_images_does_not_replace_the_sessions(judge):
    given, tool = {"repository": "acme/web-image"}, "mcp__registry__deploy"
    assert judge("shop", given, freeze(SHOP), tool=tool)["verdict"] == "blocked"


def test_it_follows_the_folder_that_claude_has_moved_to(judge):
    assert judge("blog", "git push", freeze(SHOP), cwd="shop")["verdict"] == "blocked"
    assert judge("shop", "git push", freeze(SHOP), cwd="blog")["verdict"] == "allowed"


@pytest.mark.parametrize(("repo", "verdict"), [("shop", "blocked"), ("blog", "allowed")])
def test_a_tool_touches_the_repository_that_it_names(judge, repo, verdict):
    given, tool = {"owner": "acme", "repo": repo}, "mcp__github__merge_pull_request"
    assert judge("notes", given, freeze(SHOP), tool=tool)["verdict"] == verdict


def test_a_remote_that_cannot_be_read_may_be_any_but_its_folders_name_still_counts(judge):
    verdicts = [judge("odd", "make deploy", freeze(name))["verdict"] for name in (SHOP, "odd")]
    assert verdicts == ["asked", "blocked"]


def test_a_repository_with_no_remote_goes_by_its_folder(judge):
    assert judge("blog", "make -C ../notes deploy", freeze("notes"))["verdict"] == "blocked"
    assert judge("notes", "make deploy", freeze("!notes"))["verdict"] == "allowed"
    assert judge("notes", "make deploy", freeze("!acme/shop"))["verdict"] == "blocked"


@pytest.mark.parametrize(
    ("listed", "names", "expected"),
    [
        (["!acme/shop"], ["github.com/acme/blog", "blog"], True),
        (["!acme/shop"], [SHOP, "github.com/ada/shop", "app"], False),
        (["!acme/shop"], ["github.com/acme/blog", SHOP, "blog"], True),
        (["!shop"], ["github.com/acme/blog", "shop"], True),
        (["acme/*", "!acme/shop"], [SHOP, "shop"], False),
        (["acme/*", "!acme/shop"], ["github.com/acme/blog", "blog"], True),
        (["acme/*", "!acme/shop"], ["github.com/rival/blog", "blog"], False),
        (["git@github.com:acme/shop.git"], [SHOP], True),
        ([SHOP], ["github.com-work/acme/shop"], True),
        ([f"!{SHOP}"], ["github.com-work/acme/shop"], True),
        ([SHOP], ["gitlab.com/acme/shop"], False),
    ],
)
def test_any_name_brings_a_repository_in_and_only_its_origin_leaves_it_out(listed, names, expected):
    assert covers(listed, names) is expected


def test_a_typed_url_keeps_its_exclamation_mark():
    assert listed_name("!git@github.com:acme/shop.git") == f"!{SHOP}"


def test_a_users_settings_get_no_deny_entry_that_would_hold_where_the_rule_does_not():
    denied = rule("a", {"effect": "run", "program": ["make"]}, deny=True, repositories=["!shop"])
    written = [
        compile_entries({"rules": [denied]}, None, names).deny for names in ([], [SHOP], ["blog"])
    ]
    assert written == [[], [], ["Bash(make *)"]]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("https://GitHub.com.:443//acme/./x/../shop.git/", "git@github.com:/acme/shop"),
        ("git@ssh.dev.azure.com:v3/acme/web/shop", "https://acme@dev.azure.com/acme/web/_git/shop"),
        ("ssh://git@git.example:7999/web/shop.git", "https://git.example/scm/web/shop.git"),
    ],
)
def test_two_spellings_of_one_address_are_one_repository(one, other):
    assert is_same(plain_name(one), plain_name(other))
    assert not is_same(plain_name(one), plain_name(other.replace("shop", "shop2")))


@pytest.mark.parametrize(
    "url",
    [
        "https://ada:{}@host.example/a/b",
        "https://{}@host.example/a/b",
        "https://ada:a@{}@host.example/a/b",
        "https://ada:a/{}@host.example/a/b",
        "https://ada:12/{}@host.example/a/b",
        "https://a/{}@host.example/a/b",
        "https://ada:{}/@host.example/a/b",
        "https://ada:{}?a@host.example/a/b",
        "https://{}#a@host.example/a/b",
        "https://host.example/a/b?token={}",
        "https://host.example/a/b?token=a@{}",
        "ada:{}@host.example:a/b",
        "ext::sshpass -p {} ssh host.example %S a/b",
    ],
)
def test_no_login_is_ever_part_of_a_name(url):
    assert PASSWORD not in plain_name(url.format(PASSWORD))


def test_what_leaves_the_device_names_no_login_and_at_the_lowest_level_no_repository(judge):
    event = capture({}, {"decision": judge("blog", "git -C ../shop push", freeze(SHOP))})
    assert SHOP in json.dumps(event)
    assert PASSWORD not in json.dumps(event)
    assert "acme" not in json.dumps(at_level(event, "metadata"))


@pytest.mark.parametrize(
    ("limits", "project", "command", "verdict"),
    [
        ({"repositories": [SHOP]}, "shop", "git push", "allowed"),
        ({"repositories": [SHOP]}, "renamed", "git push", "allowed"),
        ({"repositories": [SHOP]}, "blog", "git -C ../hotfix push", "allowed"),
        ({"repositories": [SHOP], "project": "shop"}, "rival/shop", "git push", "blocked"),
        ({"repositories": [SHOP]}, "shop", "git push; git -C ../blog push", "blocked"),
        ({"repositories": [SHOP]}, "shop", "git push git@github.com:acme/blog", "blocked"),
        (
            {"repositories": [SHOP]},
            "blog",
            "git clone github.com:acme/shop .; git push",
            "blocked",
        ),
        ({"repositories": [SHOP]}, "shop", "rm -r ~/rival", "blocked"),
        ({"repositories": [SHOP]}, "shop", "rm -r scripts", "allowed"),
        ({"repositories": [SHOP, "…"]}, "shop", "git push $REMOTE", "blocked"),
        ({"repositories": ["~/notes"]}, "notes", "make deploy", "allowed"),
        ({"repositories": ["~/notes"]}, "old/notes", "make deploy", "blocked"),
        ({"project": "shop"}, "shop", "git push", "allowed"),
        ({"project": "shop"}, "shop", "git -C ../blog push", "blocked"),
    ],
)
def test_a_grant_holds_only_in_its_repositories(
    judge, home, tmp_path, limits, project, command, verdict
):
    grant = {"id": "a1", "rules": [FREEZE["id"]], "until": 2**40, **limits}
    kept = json.dumps({"v": 1, "grants": [grant]}).replace("~", str(home))
    (tmp_path / "grants.json").write_text(kept)
    (tmp_path / "salt").write_bytes(b"salt")
    refusal = judge(project, command, freeze() | {"when": [*FREEZE["when"], {"effect": "delete"}]})
    answer = apply_exceptions(
        str(tmp_path), agents.read({}), str(home / project), refusal, spends=False
    )
    assert answer["verdict"] == verdict
