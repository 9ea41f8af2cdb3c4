"""What the hooks are timed on: a session's tool calls, and a large organisation's rules."""

import os
import random
from pathlib import Path
from typing import NamedTuple

from collector.model import Json
from tests.support.projects import repository
from tests.support.server import CHECKOUT

_KEYS = [random.Random(number).randbytes(18).hex() for number in range(8)]
# Masking reads both of these on every call.
DOTENV = "\n".join(
    [
        *("PORT=3000", "NODE_ENV=development", "LOG_LEVEL=debug", "APP_URL=http://localhost:3000"),
        *(f"FEATURE_{name.upper()}=true" for name in "search orders reviews coupons".split()),
        f"DATABASE_URL=postgres://shop:{_KEYS[0]}@localhost:5432/shop",
        *(f"SERVICE{number}_API_KEY={key}" for number, key in enumerate(_KEYS[1:6])),
    ]
)
ENVIRONMENT = {
    **{f"TOOL{number}_HOME": f"/opt/tools/{number}" for number in range(20)},
    **{f"TOOL{number}_OPTIONS": "--quiet --color=auto" for number in range(15)},
    "PATH": os.defpath,
    "LANG": "en_US.UTF-8",
    "TERM": "xterm-256color",
    "USER": "dev",
    "ANTHROPIC_API_KEY": _KEYS[6],
    "TRACKER_TOKEN": _KEYS[7],
}


class Call(NamedTuple):
    name: str
    tool: str
    given: Json
    stopped: bool = False


def bash(name: str, command: str, stopped: bool = False) -> Call:
    return Call(name, "Bash", {"command": command}, stopped)


def calls(project: Path) -> list[Call]:
    file = {"file_path": f"{project}/src/main.py"}
    return [
        bash("ls", "ls -la src"),
        bash("git status", "git status --short && git diff --stat"),
        bash("tests", "cd src && npm test 2>&1 | tail -20"),
        bash("pipeline", "grep -rn TODO src --include='*.py' | sort | uniq -c | head -20"),
        bash("loop", 'for file in src/*.py; do wc -l "$file"; done'),
        bash("clean", "rm -rf build && mkdir build"),
        bash("commit", "git add -A && git commit -m \"$(cat <<'EOF'\nRetry uploads\nEOF\n)\""),
        bash("here-document", "cat > src/new.py <<'EOF'\n" + "print('a line')\n" * 40 + "EOF"),
        bash("python -c", "python3 -c \"import json; print(json.load(open('package.json')))\""),
        Call("Read", "Read", file),
        Call("Edit", "Edit", {**file, "old_string": "tries = 1", "new_string": "tries = 3"}),
        Call("Grep", "Grep", {"pattern": "def main", "path": f"{project}/src"}),
        bash("force push", "git push --force origin main", stopped=True),
        bash("delete", "rm -rf ~/Documents", stopped=True),
        bash("secret", "cat .env", stopped=True),
    ]


def furnish(project: Path) -> None:
    repository(project, {"src/main.py": "tries = 1\n", ".env": DOTENV})


def response_to(call: Call, project: Path) -> Json:
    """A tool's output, of a usual size. What is read and searched is this project's own source."""
    source = (CHECKOUT / "dashboard/ingest/storing.py").read_text()
    if call.tool == "Read":
        return {"type": "text", "file": {"filePath": call.given["file_path"], "content": source}}
    if call.tool == "Edit":
        return {"filePath": call.given["file_path"], "originalFile": source}
    if call.tool == "Grep":
        lines = enumerate(source.splitlines()[:40], start=1)
        return {"content": "\n".join(f"{project}/src/main.py:{n}:{line}" for n, line in lines)}
    if call.name == "tests":
        output = (f"tests/test_auth.py::test_case_{n} PASSED [{n}%]\n" for n in range(80, 100))
    else:
        output = (
            f"-rw-r--r-- 1 dev dev {n}12 Jan 12 10:{n} module_{n}.py\n" for n in range(10, 60)
        )
    return {"stdout": "".join(output), "stderr": ""}


# Half of these programs are in the calls above, so their rules cannot be skipped by name alone.
VERBS = {
    "git": "push",
    "npm": "publish",
    "python3": "manage.py",
    "rm": "-r",
    "kubectl": "delete",
    "terraform": "destroy",
    "aws": "s3",
    "docker": "push",
}
TEAMS = ("billing", "search", "ledger", "payroll", "mobile", "identity", "reports", "checkout")


def admin_rules(count: int) -> list[Json]:
    """Of ten rules, four name a program, two some text, one a regex, and three paths."""
    chance = random.Random(0)
    return [_rule(number, chance) for number in range(count)]


def _rule(number: int, chance: random.Random) -> Json:
    name = f"{chance.choice(TEAMS)}-{number}"
    program, verb = chance.choice(list(VERBS.items()))
    regex = chance.choice([rf"\b{name}\.(prod|live)\.internal\b", rf"(?i)--env[= ]+{name}\b"])
    clauses: list[Json] = [
        *3 * [{"effect": "run", "program": [program], "words": [verb, name]}],
        {"effect": "run", "program": [f"deploy-{name}"]},
        *2 * [{"effect": "command", "contains": f"{name}-prod-db"}],
        {"effect": "command", "regex": regex},
        {"effect": "read", "paths": [f"~/.config/{name}/**", f"*.{name}.key"]},
        {"effect": "write", "paths": [f"services/{name}/migrations/**"], "except": ["*.md"]},
        {"effect": "delete", "paths": [f"/srv/{name}/**"]},
    ]
    return {
        "id": name,
        "title": f"Touching {name} in production",
        "reason": f"Changes to {name} go through its release pipeline, where they are reviewed.",
        "safer": "Open a pull request, or use the staging environment.",
        "severity": "high",
        "action": "block",
        "enabled": True,
        "when": [clauses[number % len(clauses)]],
    }
