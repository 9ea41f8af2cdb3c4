"""Programs that print a credential. That is harmless until it reaches Claude or another host."""

from __future__ import annotations

from collector.effects.programs.phrases import meaning
from collector.effects.text.marks import CREDENTIAL, UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Run, Table

# The phrases with which each does so. `phrases.py` explains them.
PRINTERS = {
    "gh": "auth token, auth status -t|--show-token",
    "git": "credential fill",
    "aws": """configure export-credentials, configure get *secret*|*token, ecr get-login-password,
        secretsmanager get-secret-value, ssm get-parameter* --with-decryption""",
    "gcloud": "auth ... print-access-token|print-identity-token, secrets versions access",
    "az": "account get-access-token, keyvault secret show, storage account keys list",
    "kubectl": """config view --raw|--flatten,
        get secret|secrets|secret/* -o*yaml|-o*json|--output=yaml|--output=json|-*o*.data*""",
    "security": "find-*-password -w|-g, dump-keychain",
    "secret-tool": "lookup",
    "vault": "kv get, read secret/*, print token",
    "op": "read, item get --reveal",
    "pass": "show",
    "heroku": "auth:token",
    "sops": "-d|--decrypt, decrypt",
    "ansible-vault": "view",
    "rails": "credentials:show",
}


def printer(run: Run) -> str | None:
    prints = meaning(run.args, {"prints": PRINTERS[run.program]})
    return UNKNOWN + CREDENTIAL if prints else None


PROGRAMS: Table = dict.fromkeys(PRINTERS, printer)
