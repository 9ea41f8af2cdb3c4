import json
import shlex

import pytest

from collector.redaction.capture import capture
from collector.redaction.commands.cleaning import redact_prose

SECRET = "Vq" + "7xKp-w2Zr"


def table(text):
    """One command a line. In each, @@ stands for the secret, and ¶ for a line break."""
    return [line.replace("¶", "\n") for line in text.strip().splitlines()]


NAMED = table(r"""
gh secret set DEPLOY -b @@
gh secret set -R a/b --body="@@" DEPLOY --env production
gh secret set DEPLOY -b'@@'
gh secret set DEPLOY \¶  --body @@
echo @@ | gh secret set DEPLOY
printf '%s' '@@' | base64 | gh secret set DEPLOY
gh secret set DEPLOY <<< @@
gh secret set DEPLOY <<EOF¶@@¶EOF
gh secret set DEPLOY < <(echo -n @@)
gh secret set DEPLOY -b "$(echo @@)"
value=@@; gh secret set DEPLOY -b "$value"
export V=@@ && echo $V | npx wrangler secret put DEPLOY
gh secret set DEPLOY -b @@ && ./check @@
put() { local v="$2"; gh secret set "$1" -b "$v"; }; put DEPLOY @@
glab variable set DEPLOY @@ --masked
echo -n @@ | npx vercel@latest env add DEPLOY production
netlify env:set DEPLOY @@ --context production
fly secrets set -a shop A=@@ B=@@
supabase secrets set A=@@
heroku config:set NODE_ENV=production A=@@ -a shop
railway variables --set "A=@@"
doppler secrets set -p shop A @@
doppler secrets set A=@@
dotnet user-secrets set "Db:Main" "@@"
unheard-of secret create name --value @@
aws secretsmanager create-secret --name a --secret-string @@
aws --region eu-west-1 ssm put-parameter --value @@ --name /a --type SecureString
aws ssm put-parameter --name /a --type String --value=@@
az keyvault secret set --vault-name a --name b --value @@
echo -n @@ | gcloud secrets versions add a --data-file=-
gcloud secrets create a --data-file=<(echo @@)
for value in @@; do gh secret set DEPLOY -b $value; done
aws cloudformation deploy --parameters ParameterKey=DbPassword,ParameterValue=@@
consul kv put db/password @@
sshpass -v -p @@ ssh -p 22 host
kubectl create secret generic a --from-literal=b=@@ --from-literal c=@@ -n shop
kubectl apply -f - <<EOF¶kind: Secret¶stringData:¶  a: @@¶  b: |¶    @@¶type: Opaque¶EOF
printf @@ | docker secret create a -
pulumi config set --secret db @@
pulumi config set db -s prod @@ --secret
pulumi config set-all --secret a=@@ --plaintext b=c
vault kv put -mount=secret shop a=@@
vault login @@
ansible-vault encrypt_string --name a @@
echo @@ | pass insert -e shop/db
cargo login @@
yarn config set npmAuthToken @@
poetry config pypi-token.pypi @@
echo @@ | sudo -S apt update
echo @@ | sudo -u root -kS make install
sudo --stdin reboot <<< @@
sudo -S bash <<EOF¶@@¶rm -rf build¶EOF
echo ada:@@ | sudo chpasswd
printf '%s:%s\n' ada @@ | chpasswd
chpasswd <<EOF¶ada:@@¶bob:@@¶EOF
(echo @@; echo @@) | passwd ada
echo @@ | su -c id
usermod -p @@ ada
htpasswd -b users ada @@
htpasswd -cbB -C 10 users ada @@
htpasswd -nb ada @@ > users
echo @@ | htpasswd -i users ada
security add-generic-password -a ada -w @@ -s shop -U
security add-internet-password -Uw @@ -s shop
security unlock-keychain -p @@ login.keychain
security import a.p12 -P @@
openssl passwd -6 -salt abc @@
openssl enc -aes-256-cbc -k @@ -in a
ssh-keygen -t ed25519 -N @@ -f key
echo @@ | gpg --batch --passphrase-fd 0 -d a.gpg
restic --password-file <(echo @@) snapshots
printf %s @@ | docker login -u ada --password-stdin
echo @@ | cryptsetup open /dev/sda2 data
7z a -p@@ a.7z docs
smbclient //host/share -U ada%@@
nmcli dev wifi connect Office password @@
mysqladmin -u root password @@
redis-cli config set requirepass @@
rabbitmqctl add_user ada @@
mongosh --eval 'db.createUser({user: "a", pwd: "@@"})'
expect -c 'spawn ssh a; expect "password:"; send "@@\r"'
python -c 'import os; os.system("gh secret set A -b @@")'
python -c 'run(["gh", "secret", "set", "A", "-b", "@@"])'
ls # htpasswd -b users ada @@
""")

ORDINARY = table(r"""
gh secret list; gh secret delete DEPLOY; gh variable set REGION -b eu-west-1
gh secret set DEPLOY < key.txt; gh secret set -f .env; gh secret set DEPLOY -b "$VALUE"
cat key.txt | gh secret set DEPLOY --repo a/b
gh pr create -b "Explain how gh secret set reads its input" --title Docs
git commit -m "Use htpasswd -b to make the file"
git add secret token docs/passwd.md
vercel env add API_KEY production; vercel env ls
heroku config:set NODE_ENV=production WEB_CONCURRENCY=4
aws ssm put-parameter --name /version --type String --value 1.2.3
aws ssm get-parameter --name /a --with-decryption
aws secretsmanager put-secret-value --secret-id shop --secret-string file://a.json
kubectl create secret generic a --from-file=key=./key.pem; kubectl get secret a -o yaml
docker secret create db_password ./password.txt
docker run --name influx -p 8086:8086 influxdb
pulumi config set aws:region eu-west-1; pulumi config get db
vault kv get secret/shop; vault login -method=oidc
echo y | sudo pacman -S git; echo y | sudo apt install sudo
echo ada | grep -f - /etc/passwd
htpasswd -c users ada; htpasswd -D users ada
security find-generic-password -s shop -w; security add-generic-password -s shop -a ada -w
ssh-keygen -t ed25519 -N "" -f key; ssh-keygen -p -f key
openssl req -new -key a.key -passin env:PASS; openssl rand -hex 32
7z x -p a.7z; unzip -p a.zip b
poetry config virtualenvs.create false; poetry config repositories.mine https://a.example/b
""")

WRAPPERS = [
    lambda command: command,
    lambda command: f"cd app && {command}",
    lambda command: f"sudo -u deploy bash -lc {shlex.quote(command)}",
    lambda command: f"ssh -p 22 host {shlex.quote(f'sh -c {shlex.quote(command)}')}",
    lambda command: f"docker exec -i app sh <<'SCRIPT'\n{command}\nSCRIPT",
]


def sent(workspace, command, level="commands"):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    denied = f"Permission to use Bash with command {command} has been denied."
    payload = call | {"error": f"bad value {SECRET}", "tool_response": {"stdout": SECRET}}
    payload["tool_calls"] = [call | {"tool_response": denied}]
    return capture(payload, {"decision": workspace.decide(command)}, level)


@pytest.mark.parametrize("place", NAMED)
def test_it_redacts_the_secret_everywhere_and_nothing_else(workspace, place):
    for wrap, level in [*((each, "commands") for each in WRAPPERS), (WRAPPERS[0], "outputs")]:
        event = sent(workspace, wrap(place.replace("@@", SECRET)), level)
        assert SECRET[2:6] not in json.dumps(event)
        assert SECRET[-4:] not in json.dumps(event)
        command = event["tool_input"]["command"].replace(":password]", ":secret]")
        assert command == wrap(place).replace("@@", "[redacted:secret]")


@pytest.mark.parametrize("command", ORDINARY)
def test_it_leaves_ordinary_commands_readable(workspace, command):
    assert sent(workspace, command)["tool_input"]["command"] == command


@pytest.mark.parametrize(
    ("place", "secret"),
    [
        ("gh secret set A -b @@; ls", "swordfish"),
        ("gh secret set A -b '@@'; ls", "my-secret-example"),
        ('gh secret set A -b "@@"; ls', 'pa$sw0rd \\" & more'),
        ("aws secretsmanager create-secret --secret-string '@@'", '{"user": "a", "pw": "b"}'),
        ("echo '@@' | sudo -S id", "a;b|c$(d)`e`"),
        ("PASSWORD='@@' make", "a$(b)c`d`"),
        ("tool --password '@@' --verbose", "&first\nsecond"),
        ("mysql -p'@@' app", "a`b"),
    ],
)
def test_it_takes_an_awkward_secret_whole(workspace, place, secret):
    command = sent(workspace, place.replace("@@", secret))["tool_input"]["command"]
    assert command.replace(":password]", ":secret]") == place.replace("@@", "[redacted:secret]")


@pytest.mark.parametrize(
    "command",
    [
        'gh secret set A -b "x1$(reboot)"',
        "echo x1 | sudo -S true; reboot",
        "gh secret set A -b reboot; reboot",
        'sh -c "PASSWORD=x1; reboot"',
        "PASSWORD='x1 y; reboot' true; x1 y; reboot",
    ],
)
def test_a_false_secret_hides_no_command(workspace, command):
    assert "reboot" in sent(workspace, command)["tool_input"]["command"]


def test_it_finds_the_secret_of_a_command_that_prose_quotes():
    said = f"Don't forget: run `gh secret set A -b {SECRET}` first."
    assert redact_prose(said) == said.replace(SECRET, "[redacted:secret]")
