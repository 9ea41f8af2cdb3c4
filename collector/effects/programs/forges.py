"""Finds the repository that a command of `gh` or `glab` acts on."""

from collector.effects.disk.repository import UNDETERMINED, Repository, plain_name
from collector.effects.run import Run
from collector.effects.text.marks import shown
from collector.effects.text.options import Options

# Each program's usual host, and the variables that name another host and a repository.
FORGES = {
    "gh": ("github.com", "GH_HOST", "GH_REPO"),
    "glab": ("gitlab.com", "GITLAB_HOST", "GITLAB_REPO"),
}
FORGE_VALUES = """-R --repo --hostname -b --body -t --title --subject -n --notes -m --message
    -X --method -H --header -f --raw-field -F --field -q --jq --input"""
PAGES = ("/pull/", "/issues/", "/-/")


def touched_by_forge(run: Run) -> list[Repository]:
    usual_host, host_variable, repository_variable = FORGES[run.program]
    options = Options(list(map(shown, run.args)), FORGE_VALUES)
    here = run.current_repositories()
    named = _named_among(options.operands) or options.values("-R --repo")[-1:]
    if not (named := named or list(map(shown, run.scope.if_set(repository_variable)))):
        return here
    name = plain_name(named[0]) if ":" in named[0] else named[0]
    if "…" in name:
        return [*here, UNDETERMINED]
    if "." in name.partition("/")[0] and name.count("/") > 1:
        return [(name,)]
    if hosts := options.values("--hostname") or run.scope.if_set(host_variable):
        return [(f"{shown(hosts[-1])}/{name}",)]
    if any(remote.lower().endswith(f"/{name.lower()}") for remote in here[0][:1]):
        return here[:1]
    # With no host named, it is the usual one, or the company's own if the user is signed in there.
    return [(f"{usual_host}/{name}", f"{here[0][0].partition('/')[0] or usual_host}/{name}")]


def _named_among(operands: list[str]) -> list[str]:
    match operands:
        case ["repo", "clone" | "fork" | "create", *_]:
            return []
        case ["repo", _, name, *_] if "/" in name or "…" in name:
            return [name]
        case ["api", path, *_] if "{" not in path and ":owner" not in path:
            names = path.partition("repos/")[2].split("/")
            return ["/".join(names[:2])] if names[1:] or "…" in names[0] else []
        case [_, _, url, *_] if "://" in url:
            return [url.partition(page)[0] for page in PAGES if page in url][-1:]
    return []
