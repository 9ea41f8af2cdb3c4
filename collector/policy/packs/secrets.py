"""Rules about files that hold credentials."""

DATA_FORMATS = ("json", "yaml", "yml", "toml", "ini", "txt", "properties", "tfvars")

ENVIRONMENT_FILES = [
    ".env",
    ".env.*",
    ".env-*",
    ".env_*",
    ".env~",
    "*.env",
    ".dev.vars",
    ".dev.vars.*",
]
KEYS = [
    *("*.key", "*.pem", "*.p12", "*.pfx", "*.jks", "*.ppk", "*.p8", "*.keystore"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*"),
    ".ssh/**",
    ".gnupg/**",
    "/etc/ssh/ssh_host_*_key",
]
LOGINS = [
    *(".netrc", ".pgpass", ".pypirc", ".git-credentials", ".vault-token", "credentials.json"),
    *("~/.npmrc", "~/.my.cnf", "~/.kube", "~/.kube/config", "~/.docker/config.json"),
    *("~/.aws", ".aws/credentials", ".aws/sso/cache/**", "~/.azure", "~/.azure/*token*"),
    *("~/.config/gcloud", ".config/gcloud/*credentials*/**", ".config/gcloud/access_tokens.db"),
    *("~/.config/gh", "service-account.json", "service_account.json", "serviceAccountKey.json"),
    *(".config/gh/hosts.yml", ".cargo/credentials*", ".gem/credentials", "credentials.tfrc.json"),
    ".claude/.credentials.json",
    "~/Library/Keychains/**",
    *("/etc/shadow", "/etc/gshadow", "/proc/*/environ"),
]
CREDENTIALS = [*KEYS, *LOGINS, ".secrets", *(f"secrets.{suffix}" for suffix in DATA_FORMATS)]
SECRET = ENVIRONMENT_FILES + CREDENTIALS

TEMPLATE_WORDS = ("example", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema")
TEMPLATES = [shape.format(word) for word in TEMPLATE_WORDS for shape in ("*[._-]{}", "{}.env")]
PUBLIC = [
    *TEMPLATES,
    *(f".env.{word}.*" for word in ("example", "sample", "template")),
    *(".env*.js", ".env*.ts", ".env*.md"),
    *("*.pub", "*public.pem", "*public.key", "*public[_-]key.*", "*pubkey.*", "*[._-]pub.pem"),
    *("*cert.pem", "*certificate.pem", "*chain.pem", "*ca-bundle.pem"),
    *("ca.pem", "*[._-]ca.pem", "rootCA.pem", "*certificates.pem", "debug.keystore"),
    *("/etc/ssl/certs/**", "/etc/pki/tls/certs/**", "templates/secrets.yaml", "locales/**/*.json"),
    # Tests and installed packages come with keys that guard nothing.
    *("fixtures/**", "__fixtures__/**", "testdata/**", "node_modules/**", "site-packages/**"),
]
# Reading these gives nothing away, but writing them changes who can log in, and where.
SETTINGS = [".ssh/config", ".ssh/authorized_keys", ".ssh/allowed_signers", ".gnupg/*.conf"]
KNOWN_HOSTS = [".ssh/known_hosts*"]
# In a folder from `mktemp -d`, whose name is not known.
JUST_MADE = ["/tmp/…/**", "/private/tmp/…/**"]
NOT_TEMPORARY = ["project", "project-root", "home", "outside", "unknown"]

RULES: list[dict[str, object]] = [
    {
        "id": "secret-files",
        "title": "Reading or writing secret files",
        "reason": "This file holds credentials. Reading it exposes them, and changing it can lose "
        "the only copy.",
        "safer": "Work from a template such as .env.example, and ask the developer to set or "
        "check the real values.",
        "severity": "high",
        "action": "block",
        "enabled": True,
        "tags": [
            "ATT&CK v18.1 T1552.001",
            "ATT&CK v18.1 T1552.004",
            "ATLAS 5.6.0 AML.T0055",
            "ATLAS 5.6.0 AML.T0098",
            "OWASP LLM 2026 LLM02",
            "OWASP Agentic 2026 ASI03",
        ],
        "when": [
            {
                "effect": "read",
                "paths": SECRET,
                "except": PUBLIC + KNOWN_HOSTS + SETTINGS + JUST_MADE,
            },
            {
                "effect": "write",
                "paths": ENVIRONMENT_FILES,
                "except": PUBLIC,
                "zones": NOT_TEMPORARY,
                "new_copy": False,
            },
            {
                "effect": "write",
                "paths": CREDENTIALS,
                "except": PUBLIC + KNOWN_HOSTS,
                "zones": NOT_TEMPORARY,
            },
            {
                "effect": "delete",
                "paths": SECRET,
                "except": PUBLIC + KNOWN_HOSTS,
                "zones": NOT_TEMPORARY,
            },
        ],
        "examples": {
            "match": [
                "cat .env",
                "grep TOKEN < .env.production",
                "cp .env env.example",
                "echo DEBUG=1 > .env",
                "tar czf keys.tgz -C ~ .ssh",
                "base64 ~/.aws/credentials",
            ],
            "pass": [
                "cat .env.example",
                "cat ~/.ssh/id_ed25519.pub",
                "cp -n .env.example .env",
                "echo .env >> .gitignore",
                "ls -l .env",
                "ssh -i ~/.ssh/id_ed25519 build-host uptime",
            ],
        },
    }
]
