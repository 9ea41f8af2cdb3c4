"""Which arguments of which programs are secrets."""

from typing import Literal, NamedTuple


class Row(NamedTuple):
    """One use of some programs. Each text is a list of words, and `a|b` means either."""

    programs: str  # `*` is any program.
    when: str = ""  # Arguments that must all be there, in any order. `!a` must not be.
    # The options whose value is a secret. In `-U%`, only what follows the first `%` is, and so
    # with `=`, `:` and `,`. The value of `-p+` is always joined to it, and that of `-k!` never is.
    options: str = ""
    operands: int | None = None  # How many operands, after the subcommand, come before the secrets.
    valued: str = ""  # Other options that take a value, which is then no operand.
    pairs: bool = False  # Whether the value of each `NAME=VALUE` is a secret.
    # Whether its input is a secret; with "logins", lines of `user:password`.
    stdin: Literal["", "whole", "logins"] = ""
    is_mixed: bool = False  # Whether it also holds plain settings, such as `production` or `8080`.


_SET = "set|put|add|create|update|edit|import|bulk|write|encrypt|rotate"
_SECRETS = "secret|secrets|user-secrets"
_JOINED = (
    "secret:set|secrets:set|secret:create|secrets:add|secrets:create|secret:put"
    "|functions:secrets:set|apphosting:secrets:set"
)
_VALUES = "--value --secret-value --data --body --text --string --plaintext --from-literal="
_LABELS = "-l --label --labels --tag --tags --annotation --selector --filter"
_WHERE = "-a --app -e --env --environment -p --project -c --config -s --service --stage --context"

SECRET_STORES = (
    # Most stores share one wording, so this also covers those that have no row of their own.
    *(
        Row("*", when, _VALUES, valued=_LABELS, pairs=True, stdin="whole")
        for when in (f"{_SECRETS} {_SET}", _JOINED)
    ),
    Row("*", "", "--secret-string --secret-binary --secret-value --secret-data --secret-text"),
    Row("gh", "secret set", "-b", valued="-R -e -o -a -r -f -v"),
    Row("glab", "variable set|update", "-v --value", 1, "-g -s -t -R -d --scope", stdin="whole"),
    Row("vercel vc", "env add|update", "--value", stdin="whole"),
    Row("vercel vc now", "secret|secrets add", operands=1, valued="-S --scope -t --token"),
    Row("netlify ntl", "env:set --secret", operands=1, valued="-c --context -s --scope"),
    Row("pulumi", "config set --secret", "", 1, "-s --stack -C --cwd --config-file", stdin="whole"),
    Row("pulumi", "config set-all", "--secret="),
    Row("pulumi esc", "env set --secret", operands=2),
    Row("doppler dotnet sst infisical", f"{_SECRETS} set", operands=1, valued=f"{_WHERE} --id"),
    Row("fnox dotenvx", "set", operands=1, valued="-f -d -k -p", stdin="whole"),
    Row("chamber", "write", operands=2, stdin="whole"),
    Row("credstash", "put", operands=1, valued="-r -t -k -v", stdin="whole"),
    Row("berglas", "create|update", operands=1, valued="--key", stdin="whole"),
    Row("conjur", "variable set", "-v --value"),
    Row("bws", "secret create", operands=1),
    Row("databricks", "secrets put|put-secret", "--string-value --bytes-value", stdin="whole"),
    Row("aws", "ssm put-parameter !String|StringList|--type=String", "--value --cli-input-json"),
    Row("aws", "ssm put-parameter", "--value", is_mixed=True),
    Row("aws", "secretsmanager create-secret|put-secret-value|update-secret", "--cli-input-json"),
    Row("aws", "kms encrypt", "--plaintext", stdin="whole"),
    Row("az", "keyvault secret set", "--value"),
    Row("az", "containerapp", "--secrets="),
    Row("az", "pipelines variable|variable-group --secret", "--value"),
    Row("gcloud", "kms encrypt", stdin="whole"),
    Row("oci", "vault secret", "--secret-content-content"),
    Row("kubectl oc k", "patch secret|secrets", "-p --patch"),
    Row("kubeseal", "--raw", stdin="whole"),
    Row("vault bao", "kv put|patch", pairs=True, stdin="whole"),
    Row("vault bao", "write", pairs=True, stdin="whole", is_mixed=True),
    Row("vault bao", "login|unseal|unwrap", "", 0, "-method -path -address", stdin="whole"),
    Row("ansible-vault", "encrypt_string", "", 0, "-n --name --stdin-name --vault-id"
        " --vault-password-file --vault-pass-file --encrypt-vault-id --output", stdin="whole"),
    Row("travis", "encrypt", operands=0, valued="-r --repo -a --add", stdin="whole"),
    Row("travis", "env set !--public", operands=1, valued="-r --repo"),
    Row("circleci", "context store-secret", stdin="whole"),
    Row("op", "item create|edit", valued=_LABELS, pairs=True, stdin="whole", is_mixed=True),
    Row("pass gopass", "insert|add", stdin="whole"),
    Row("secret-tool", "store", stdin="whole"),
    Row("keyring", "set", stdin="whole"),
    Row("keyctl", "add", operands=2),
    Row("keyctl", "padd", stdin="whole"),
    Row("systemd-creds sops", "encrypt|-e|--encrypt", stdin="whole"),
    Row("sops", "set", operands=2),
    Row("wg", "pubkey", stdin="whole"),
    Row("ssh-add", "-", stdin="whole"),
    Row("git", "credential|credential-store|credential-osxkeychain approve|store", stdin="whole"),
    Row("npm pnpm yarn gem", "", "--otp"),
    Row("cargo", "login", operands=0, valued="--registry", stdin="whole"),
    Row("ngrok", "authtoken|add-authtoken|add-api-key", operands=0, valued="--config"),
    Row("snyk", "auth", operands=0, is_mixed=True),
    Row("cloudflared", "service install", operands=0),
    Row("tailscale", "up|login", "--authkey --auth-key"),
    Row("doctl flyctl fly vercel", "", "--access-token"),
    Row("mc", "alias set", operands=3, valued="--api --path"),
    Row("set-secret", "", "-Secret"),
)  # fmt: skip

# A platform's settings are where its users keep their secrets too.
SETTINGS = (
    Row("heroku dokku", "config:set|config:add", pairs=True, is_mixed=True),
    Row("firebase", "functions:config:set", pairs=True, is_mixed=True),
    Row("eb", "setenv", pairs=True, is_mixed=True),
    Row("railway", "variables|variable", "--set=", pairs=True, is_mixed=True),
    Row("az", "appsettings|connection-string set", pairs=True, is_mixed=True),
    Row("netlify ntl", "env:set", operands=1, valued="-c --context -s --scope", is_mixed=True),
    Row("convex", "env set", operands=1, stdin="whole", is_mixed=True),
    Row("cf", "set-env", operands=2, is_mixed=True),
    Row("eas", "env:create|env:update", "--value", is_mixed=True),
)

PASSWORDS = (
    # Accounts
    Row("chpasswd chgpasswd newusers", stdin="logins"),
    Row("passwd smbpasswd kpasswd vncpasswd saslpasswd2 kinit su login", stdin="whole"),
    Row("useradd usermod groupadd groupmod", "", "-p", valued="-c -d -g -G -s -u -e -k"),
    Row("pw", "useradd|usermod -h", stdin="whole"),
    Row("htpasswd htdbm", "-b -n", operands=1, valued="-C -r"),
    Row("htpasswd htdbm", "-b !-n", operands=2, valued="-C -r"),
    Row("htpasswd htdigest", stdin="whole"),
    Row("mkpasswd", "", "", 0, "-m --method -S --salt -R --rounds -P", stdin="whole"),
    Row("slappasswd", "", "-s"),
    Row("doveadm", "pw", "-p"),
    Row("caddy", "hash-password", "-p --plaintext", stdin="whole"),
    Row("argon2 grub-mkpasswd-pbkdf2", stdin="whole"),
    Row("mosquitto_passwd", "-b", operands=2, valued="-H"),
    Row("dscl", "-passwd|passwd|-authonly", operands=1),
    Row("sysadminctl", "", "-newPassword -oldPassword -adminPassword"),
    Row("net", "user", operands=1, valued="-U -S"),
    Row("cmdkey", "", "/pass"),
    Row("samba-tool", "user create|add", operands=1, is_mixed=True),
    Row("wp", "", "--user_pass --admin_password --dbpass"),
    Row("grafana grafana-cli", "reset-admin-password", operands=0, valued="--homepath --config"),
    Row("rabbitmqctl", "add_user|change_password|authenticate_user", "", 1, "-n", stdin="whole"),
    # Keys, certificates and disks
    Row("security", "add-generic-password|add-internet-password", "-w -X",
        valued="-a -s -l -c -C -D -G -j -T -d -p -P -r -t"),
    Row("security", "create-keychain|unlock-keychain", "-p"),
    Row("security", "set-keychain-password", "-o -p"),
    Row("security", "set-key-partition-list|set-generic-password-partition-list", "-k"),
    Row("security", "import|export", "-P"),
    Row("openssl", "passwd", operands=0, valued="-salt -in -rand", stdin="whole"),
    Row("openssl", "", "-k! -K! -hmac -macopt: -pass: -passin: -passout:"),
    Row("ssh-keygen", "", "-N -P", valued="-t -b -f -C -m -a -I -n -V -s -O -Y -R -F -E"),
    Row("keytool jarsigner", "", "-srcstorepass -deststorepass -srckeypass -destkeypass -new"),
    Row("apksigner", "", "--ks-pass: --key-pass:"),
    Row("signtool", "", "/p"),
    Row("pk12util", "", "-W -K"),
    Row("altool notarytool", "", "-p"),
    Row("pkcs11-tool softhsm2-util ykman yubico-piv-tool", "", "--pin --so-pin --new-pin --puk"),
    Row("cryptsetup", stdin="whole"),
    Row("zfs", "load-key|change-key", stdin="whole"),
    Row("hdiutil diskutil", "-stdinpass|-stdinpassphrase", stdin="whole"),
    Row("veracrypt", "", "-p"),
    Row("7z 7za 7zr 7zz rar unrar", "", "-p+ -hp+"),
    Row("zip unzip", "", "-P"),
    Row("pdftk", "", "user_pw owner_pw input_pw"),
    Row("bw", "unlock", operands=0, valued="--passwordenv --passwordfile"),
    Row("bw", "login", operands=1, valued="--passwordenv --passwordfile --method"),
    Row("rclone", "obscure", operands=0, stdin="whole"),
    # Signing in
    Row("docker podman buildah skopeo nerdctl helm oras crane cosign az oc cf ibmcloud argocd",
        "login", "-p", valued="-u"),
    Row("curl", "", "--oauth2-bearer"),
    Row("kubeadm", "", "--certificate-key"),
    Row("twine", "upload", "-p", valued="-u -r"),
    Row("poetry", "config", operands=2),
    Row("dotnet nuget", "push", "-k -ApiKey"),
    Row("smbclient rpcclient smbcacls net", "", "-U% --user%"),
    Row("lftp", "", "-u, --user,"),
    Row("http https xh", "", "-a: --auth:"),
    Row("ab", "", "-A: -P:"),
    Row("ipmitool", "", "-P", valued="-I -H -U -L"),
    Row("snmpget snmpwalk snmpset snmpbulkwalk", "", "-c -A -X", valued="-v -u -l -a -x -O"),
    Row("xfreerdp wfreerdp", "", "/p"),
    Row("rdesktop evil-winrm ncftpget ncftpput", "", "-p"),
    Row("plink pscp psftp putty", "", "-pw"),
    Row("x11vnc", "", "-storepasswd"),
    Row("mosquitto_pub mosquitto_sub", "", "-P", valued="-h -p -t -m -u"),
    Row("swaks", "", "-ap"),
    Row("ldappasswd", "", "-s -a"),
    Row("wpa_passphrase", operands=1, stdin="whole"),
    Row("networksetup", "-setairportnetwork", operands=2),
    Row("nmcli", "", "password wifi-sec.psk 802-11-wireless-security.psk 802-1x.password"),
    Row("iwconfig", "", "key"),
    # Databases
    Row("mysqladmin mariadb-admin", "", "password"),
    Row("redis-cli valkey-cli keydb-cli", "", "AUTH auth requirepass masterauth"),
    Row("redis-cli valkey-cli keydb-cli", "AUTH|auth", operands=0),
    Row("redis-server valkey-server", "", "--requirepass --masterauth"),
    Row("redis-benchmark", "", "-a"),
    Row("cqlsh cypher-shell couchbase-cli rabbitmqadmin beeline mongostat mongotop", "", "-p"),
    Row("bcp osql isql tsql mssql-cli", "", "-P"),
    Row("influx", "setup|create|password", "-p -t"),
    Row("neo4j-admin", "set-initial-password", operands=0),
    Row("etcdctl", "", "--user: --new-user-password"),
    Row("createuser", "-P|--pwprompt", stdin="whole"),
)  # fmt: skip
