"""Programs that print a credential. That is harmless until it reaches the model or another host."""

from collector.effects.programs.phrases import says
from collector.effects.run import ProgramTable, Run
from collector.effects.text.marks import CREDENTIAL, UNKNOWN

# The arguments with which each program prints one. `phrases.py` explains the syntax.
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
    prints = says(run.args, PRINTERS[run.program])
    return UNKNOWN + CREDENTIAL if prints else None


PROGRAMS: ProgramTable = dict.fromkeys(PRINTERS, printer)
