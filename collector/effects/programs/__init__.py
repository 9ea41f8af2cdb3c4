"""What programs do, one subject a file. A program that is not here only has a `run` effect."""

from __future__ import annotations

from collector.effects.programs import (
    builtins,
    claude,
    cloud,
    credentials,
    files,
    frameworks,
    printers,
    readers,
    releases,
    runners,
    scripts,
    search,
    system,
    wrappers,
)
from collector.effects.programs.unknown_programs import stranger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Description, Run

SUBJECTS = (
    *(builtins, claude, cloud, credentials, files, frameworks, printers),
    *(readers, runners, scripts, search, system, wrappers),
)
# These subjects are loaded only by a command that starts one of their programs.
ON_DEMAND = {
    "applescript": "osascript",
    "archives": "7z 7za 7zz bsdtar bunzip2 bzip2 gtar gunzip gzip jar rar tar unxz xz zip zstd",
    "containers": """argocd clusterctl devspace docker docker-compose eksctl flux helm helmfile
        istioctl k kops kubeadm kubectl nerdctl nomad oc podman podman-compose skaffold talosctl
        tilt vagrant velero""",
    "databases": """aws bcp beeline bq clickhouse clickhouse-client cockroach cqlsh createdb
        cypher-shell db2 dropdb duckdb gcloud harlequin heroku hive influx invoke-sqlcmd isql
        keydb-cli litecli manage.py mariadb mariadb-admin mariadb-dump mongo mongodump mongoexport
        mongoimport mongorestore mongosh mssql-cli mycli mysql mysqladmin mysqldump mysqlimport
        mysqlsh osql pg_basebackup pg_dump pg_dumpall pg_restore pgbench pgcli pgloader presto
        prisma pscale psql redis-cli reindexdb snow snowsql spark-sql sq sqlcl sqlcmd sqlite
        sqlpackage sqlplus trino tsql turso usql vacuumdb valkey-cli vsql wp wrangler ysqlsh""",
    "editors": "crudini dasel dos2unix dotenv dotenvx json patch plutil sd unix2dos vercel",
    "find": "bfs find",
    "git": "gh git hg svn",
    "interpreters": """artisan bun deno django-admin manage.py node nodejs perl php powershell pwsh
        pypy python rails ruby ts-node tsx""",
    "keychain": "security",
    "keys": "gpg openssl ssh-keygen",
    "macos": """aa apply asr bless chflags cpio csrutil defaults diskutil ditto dscl dseditgroup
        fdesetup gpt hdiutil launchctl mkfile nscurl nvram open pax pfctl plistbuddy profiles
        socketfilterfw softwareupdate spctl startosinstall sysadminctl textutil tmutil xar yaa""",
    "permissions": "chattr chgrp chmod chown",
    "remote": """ansible autossh aws ddev docker docker-compose fly flyctl gcloud heroku kubectl
        lando nc ncat nerdctl netcat oc podman podman-compose socat ssh telnet vagrant""",
    "transfers": """adb aws az curl dig gcloud gh gsutil host http https kubectl mail mailx mutt
        nslookup ping rclone rsync s3cmd scp sendmail wget xh""",
    "zsh_builtins": """alias bye emulate fc hash print pushln sched setopt shopt sysopen syswrite
        unsetopt whence where zargs zcp zf_chgrp zf_chmod zf_chown zf_ln zf_mkdir zf_mv zf_rm
        zf_rmdir zln zmv zpty ztcp""",
}
# Homebrew installs the GNU programs with a `g` before their names.
GNU = frozenset(
    """base64 cat chgrp chmod chown cp cut dd dirname echo env find grep head install ln ls mkdir
    mktemp mv nice nl nohup od printenv printf readlink realpath shred sort stdbuf tac tail tee
    touch tr truncate uniq unlink xargs""".split()
)
# A program such as `aws` belongs to several subjects. A table's key may hold several names.
PROGRAMS: dict[str, list[Description]] = {}
for subject in SUBJECTS:
    for names, describe in subject.PROGRAMS.items():
        for name in names.split():
            PROGRAMS.setdefault(name, []).append(describe)


def _on_demand(subject: str, name: str) -> Description:
    def describe(run: Run) -> str | None:
        table = __import__(f"{__name__}.{subject}", fromlist=["PROGRAMS"]).PROGRAMS
        described: Description = next(table[names] for names in table if name in names.split())
        return described(run)

    return describe


for subject_name, names in ON_DEMAND.items():
    for name in names.split():
        PROGRAMS.setdefault(name, []).append(_on_demand(subject_name, name))
# To know how a program deploys says nothing of what else it does, so it may still be a stranger.
for names, describe in releases.PROGRAMS.items():
    for name in names.split():
        PROGRAMS.setdefault(name, [stranger]).append(describe)

# After any other program, a `cd` may find a folder that is not on the disk yet.
MAKE_NO_FOLDER = {
    *("ls", "rm", "print", "setopt", "unsetopt"),
    *" ".join([*builtins.PROGRAMS, *printers.PROGRAMS, *readers.PROGRAMS]).split(),
} - printers.CACHES.keys()


def name_of(word: str) -> str:
    """The name that a program has in the tables: `/usr/bin/Python3.12` is `python`."""
    name = word.rpartition("/")[2].lower().removesuffix(".exe")
    if name in PROGRAMS:
        return name
    if name[:1] == "g" and name[1:] in GNU:
        return name[1:]
    return name.rstrip("0123456789.").removesuffix("-cli")
