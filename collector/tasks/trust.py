"""Whether an admin has named a repository as one whose own programs may run with no prompt.

A formatter in `.venv/bin`, `eslint.config.js` and a test suite are all the repository's code. So
this is stricter than a rule's scope, where a wider match only means more protection.
"""

from collector.effects.disk.repository import plain_name
from collector.policy.patterns import split
from collector.policy.patterns.repositories import covers, names_an_owner
from collector.shell.patterns import matches
from collector.tasks import git

LOCAL = ("/", ".", "~", "file:")
# With these, an address can start like a trusted one and lead elsewhere: `acme/../stranger/shop`.
MISLEADING = ("/..", "%2e", "#", "\\")


def is_named(top: str, names: list[str]) -> bool:
    """Only `origin` counts. A stranger's fork can have ours as its upstream, or as a submodule."""
    wanted, left_out = split([name.lower() for name in names])
    if not (wanted := list(filter(names_an_owner, wanted))):  # Exclusions alone trust no one.
        return False
    remote = git.run(top, "remote", "get-url", "origin").output.decode(errors="replace").strip()
    is_plain = ":" in remote and not any(sign in remote.lower() for sign in MISLEADING)
    whole = plain_name(remote).lower() if is_plain and not remote.startswith(LOCAL) else ""
    path = whole.partition("/")[2]
    return not (left_out and covers(left_out, [whole])) and any(
        matches(name, whole) or (_has_no_host(name) and matches(name, path)) for name in wanted
    )


def _has_no_host(name: str) -> bool:
    return "." not in name.partition("/")[0]
