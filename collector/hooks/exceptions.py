"""Give a refusal its reference, or let the call through if grants cover all that stops it."""

from __future__ import annotations

import os
import time
from _blake2 import blake2b

from collector.hooks import codec
from collector.policy.match import SELF_PROTECTION, verdict_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.hooks.decision import Json

GRANTS_VERSION = 1
# Claude words these afresh each time, and they do not change what a command does.
_INCIDENTAL = dict.fromkeys(("Bash", "PowerShell"), ("description", "timeout", "run_in_background"))
# It stands among the matches when a grant lifts a question about what could not be checked.
_UNCHECKED = {
    "rule": "",
    "title": "A call that could not be checked",
    "reason": "The guard could not work out all that this call would do.",
    "safer": "",
    "severity": "low",
    "excerpt": "",
}


def reconsider(state: str, call: Json, project: str, decision: Json, *, spends: bool) -> Json:
    """The decision, once exceptions are counted. Whatever goes wrong here, the refusal stands."""
    exact = ""
    try:
        exact = identity(state, call)
        excepted = _excepted(state, exact, project, decision, spends)
    except Exception:
        excepted = None
    decision = excepted or decision
    # A question gets a reference too, because a headless client refuses what it cannot ask.
    if decision["verdict"] not in ("blocked", "asked"):
        return decision
    return decision | {"reference": os.urandom(4).hex().upper(), "call": exact}


def identity(state: str, call: Json) -> str:
    """The same for the same call in the same folder. Keyed, as the call may hold a secret."""
    given = call.get("tool_input", call.get("prompt"))
    if isinstance(given, dict):
        incidental = _INCIDENTAL.get(call.get("tool_name", ""), ())
        given = [[name, given[name]] for name in sorted(given) if name not in incidental]
    with open(f"{state}/salt", "rb") as salt:
        text = codec.dumps([call.get("tool_name"), call.get("cwd"), given]).encode()
        return blake2b(text, key=salt.read(), digest_size=16).hexdigest()


def _excepted(state: str, exact: str, project: str, decision: Json, spends: bool) -> Json | None:
    with open(f"{state}/grants.json", encoding="utf-8") as file:
        kept = codec.loads(file.read())
    grants = [
        grant
        for grant in (kept["grants"] if kept["v"] == GRANTS_VERSION else ())
        if time.time() < grant["until"]
        and grant.get("call", exact) == exact
        and not ("call" in grant and os.path.exists(f"{state}/spent/{grant['id']}"))
    ]
    grants.sort(key=lambda grant: "call" in grant)  # One that is spent by its use comes last.

    matches, used = [], {}
    for match in decision["matches"]:
        grant = next((each for each in grants if _lifts(each, match, decision, project)), None)
        if grant and match["action"] != "flag" and match["rule"] not in SELF_PROTECTION:
            match, used[grant["id"]] = match | {"action": "allow", "exception": grant["id"]}, grant
        matches.append(match)
    # Only a grant for this exact call can cover a part that no rule has seen.
    cause = decision.get("cause") or decision.get("partly")
    if grant := next((each for each in grants if cause and _is_for_unchecked(each)), None):
        matches.append(_UNCHECKED | {"action": "allow", "exception": grant["id"]})
        cause, used[grant["id"]] = None, grant
    standing = [match for match in matches if match["action"] != "allow"]
    if not used or verdict_of(standing) == "blocked":
        return None
    for id in (id for id in used if spends and "call" in used[id]):
        open(f"{state}/spent/{id}", "x").close()  # Of parallel calls, all but one fail here.

    waived = [match for match in matches if match["action"] == "allow"]
    excepted = decision | {"verdict": verdict_of(standing), "matches": standing + waived}
    return excepted | {"verdict": "asked", "cause": cause} if cause else excepted


def _lifts(grant: Json, match: Json, decision: Json, project: str) -> bool:
    """A grant for some repositories must name every one in which the rule stops the call."""
    if match["rule"] not in grant["rules"]:
        return False
    if "repositories" in grant:
        granted = grant["repositories"]
    elif "project" in grant:  # The first release made these, for any project folder of that name.
        is_there = grant["project"] == project.rstrip("/").rpartition("/")[2]
        granted = decision["repository"] if is_there else []
    else:
        return True
    from collector.policy.patterns.repositories import is_same

    touched = match.get("repositories", [])
    return bool(touched) and all(any(is_same(a, b) for b in granted) for a in touched)


def _is_for_unchecked(grant: Json) -> bool:
    return "call" in grant and bool(grant.get("unchecked"))
