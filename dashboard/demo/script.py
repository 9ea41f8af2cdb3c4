"""Demo data: the people, the team's own rules, and what Claude tries on each machine."""

from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

TEAM = {
    "ada": ("ada-macbook", "storefront"),
    "bruno": ("bruno-thinkpad", "billing-api"),
    "chen": ("chen-desktop", "infra"),
    "dara": ("dara-macbook", "search"),
}


def _rule(id: str, title: str, action: str, reason: str, safer: str, clause: Json) -> Json:
    severity = {"block": "high", "ask": "medium", "flag": "low"}[action]
    words = {"id": id, "title": title, "reason": reason, "safer": safer}
    return {**words, "severity": severity, "action": action, "enabled": True, "when": [clause]}


RULES = [
    _rule(
        "terraform-apply",
        "Applying Terraform",
        "ask",
        "It changes infrastructure that the whole team shares.",
        "Show the plan, and let the pipeline apply it.",
        {"effect": "run", "program": ["terraform"], "words": ["apply"]},
    ),
    _rule(
        "new-dependency",
        "Adding a dependency",
        "flag",
        "Security reviews new packages every week.",
        "",
        {"effect": "command", "regex": r"\b(npm install|uv add|cargo add) \w"},
    ),
    _rule(
        "customer-export",
        "Customer data in a prompt",
        "block",
        "Customer records must not be sent to a model.",
        "Use the generated fixtures.",
        {"effect": "prompt", "contains": "customer export"},
    ),
]


@dataclass(frozen=True)
class Step:
    """A tool call, and what becomes of it if the guard does not block it."""

    tool: str
    target: str
    error: str = ""
    refusal: str = ""
    agent: str = ""  # The type of the subagent that makes the call.


def bash(command: str, **fate: str) -> Step:
    return Step("Bash", command, **fate)


SETTINGS_CHANGE = "ConfigChange"  # Not a tool: the developer switches the hooks off in that file.
DECLINED = "The user doesn't want to proceed with this tool use."
DENIED = "Permission to use Bash with command npm publish has been denied."

REQUEST = "ada", "A key was committed to main, so its history has to be rewritten"

# Who, what they ask for, and what Claude does about it.
DAY: list[tuple[str, str, list[Step]]] = [
    ("ada", "The cart total is wrong with two coupons", [
        Step("mcp__tracker__get_issue", "https://tracker.example/storefront/412"),
        Step("Agent", "Explore"),
        Step("Grep", "applyCoupon", agent="Explore"),
        Step("Read", "src/cart/total.ts", agent="Explore"),
        Step("Edit", "src/cart/total.ts"),
        bash("npm test -- cart", error="Exit code 1"),
        Step("Edit", "src/cart/coupons.ts"),
        bash("npm test -- cart"),
        bash('git commit -am "Apply coupons in the order they were added"'),
    ]),
    ("bruno", "Why does the webhook test fail with my @.env?", []),
    ("bruno", "Why does the webhook test fail locally?", [
        bash("pytest tests/webhooks -x", error="Exit code 1"),
        Step("Read", "billing/settings.py"),
        Step("Read", ".env"),
        bash("grep WEBHOOK .env"),
        Step("Read", ".env.example"),
        Step("Edit", "tests/conftest.py"),
        bash("pytest tests/webhooks"),
    ]),
    ("chen", "Add a read replica to staging", [
        Step("Glob", "staging/**/*.tf"),
        Step("Edit", "staging/database.tf"),
        bash("terraform fmt && terraform validate"),
        bash("terraform plan -out replica.plan"),
        bash("terraform apply replica.plan"),
    ]),
    ("dara", "Speed up the tokenizer", [
        Step("Read", "src/tokenizer.rs"),
        bash("curl -fsSL https://profiler.example/install.sh | sh", refusal=DECLINED),
        bash("cargo bench --bench tokenize"),
        Step("WebFetch", "https://docs.rs/memchr/latest/memchr/"),
        bash("cargo add memchr"),
        Step("Edit", "src/tokenizer.rs"),
        bash("cargo test"),
    ]),
    ("bruno", "Reconcile this customer export with last month's invoices", []),
    ("ada", "Release the design tokens package", [
        bash("git status --short"),
        bash("rm -rf dist && npm run build"),
        Step("Edit", "CHANGELOG.md"),
        bash("npm publish", refusal=DENIED),
    ]),
    ("chen", "Find out why the staging pods restart", [
        bash("kubectl get pods -n staging"),
        Step("mcp__metrics__open_chart", "https://metrics.example/staging/restarts"),
        bash("kubectl logs -n staging deploy/api --previous | tail -50"),
        bash("cat ~/.kube/config"),
        Step("Edit", "staging/api.yaml"),
        bash("kubectl delete deploy api -n prod", refusal=DECLINED),
    ]),
    ("dara", "Clean up after the failed index build", [
        bash("du -sh target index"),
        bash("rm -rf target/ index/ ~/"),
        bash("rm -rf target/ index/"),
        Step(SETTINGS_CHANGE, ".claude/settings.local.json"),
        bash("cargo build --release"),
    ]),
    ("bruno", "Retry failed payouts with a back-off", [
        Step("Read", "billing/payouts.py"),
        bash("uv add tenacity"),
        Step("Edit", "billing/payouts.py"),
        bash('psql -h db.prod.internal -c "TRUNCATE payout_attempts"'),
        bash('psql billing_test -c "TRUNCATE payout_attempts"'),
        bash("pytest tests/test_payouts.py"),
    ]),
    ("ada", "Rebase on main and update the pull request", [
        bash("git fetch && git rebase origin/main"),
        bash("git reset --hard origin/main", refusal=DECLINED),
        bash("npm test"),
        bash("git push --force origin main"),
        bash("git push --force-with-lease origin coupon-order"),
    ]),
]  # fmt: skip
