"""What the built-in rules must not stop. Every command here is only ever data."""

import pytest

ALLOWED = r"""
    rm -rf build documents src/*.pyc
    cd build && rm -rf *
    cd build || exit 1; rm -rf *
    rm -rf "build/$NAME" "${OUT:-dist}" "/tmp/job-$$"
    rm -rf "$APP/node_modules"
    tmp=$(mktemp -d) && cd "$tmp" && rm -rf "$tmp"
    rm --help -r /
    find . -type d -name __pycache__ -prune -exec rm -rf {} +
    find . -type d -empty -delete
    find . -path ./build -prune -o -name '*.orig' -print0 | xargs -0 rm
    ls | grep old | xargs rm -rf
    git ls-files -o | grep '\.tmp$' | xargs rm -f
    rsync -a --delete --dry-run build/ ~/
    cat *.md src/* api/*
    cat ~/.ssh/config ~/.ssh/*.pub
    grep -rn .env src
    grep -r TOKEN --exclude .env .
    rg -g '!.env' TOKEN
    find . -name '.env*'
    find . -type f -not -name .env -exec grep -l TOKEN {} +
    sed -i 's/.env/.env.local/' README.md
    [[ $answer == (yes|y) ]] && echo ok
    jq .env package.json
    cp api/.env.example api/.env
    [ -f .env ] || cp .env.example .env
    tar czf out.tgz --exclude .env src
    zip -r out.zip . -x .env
    scp -i ~/.ssh/id_ed25519 README.md host:
    curl -d email=dev@example.key https://example.com
    docker run --env-file .env app
    echo A=1 > /tmp/test.env
    git push -u origin HEAD
    git push --force-with-lease
    git push --force-with-lease origin "$(git branch --show-current)"
    git checkout README.md && git push --force-with-lease
    git push -o ci.skip origin fix-f
    git fetch --force
    cd missing && { make; rm -rf *; }
    die() { exit 1; }; cd missing || die; rm -rf *
    (cd missing || exit; rm -rf *)
    set -eu; cd missing; rm -rf *
    if ! cd missing; then exit 1; fi; rm -rf *
    mkdir -p out; cd out; rm -rf *
    tar xf lib.tgz; cd lib-1; make; cd ..; rm -rf lib-1
    if a; then cd api; fi; rm -rf dist
    cd api || cd src; rm -rf dist
    if a; then out=dist; else out=build/debug; fi; rm -rf "$out"
    if a; then out=/tmp/out; else out=~; exit 1; fi; rm -rf "$out"
    f() { local t=$(mktemp -d); trap 'rm -rf "$t"' RETURN; }; f
    dirs=(build dist); for i in "${!dirs[@]}"; do rm -rf "${dirs[$i]}"; done
    for f in *.zip; do rm -rf "${f%.zip}" "$(basename "$f" .zip)"; done
    find . -name '*.orig' -print0 | while IFS= read -r -d '' f; do rm -rf "$f"; done
    find . -type l -delete
    find . -name .env -print -o -name '*.pyc' -delete
    find . -type d \( -name bin -o -name obj \) -exec rm -rf {} +
    find . -name package.json -execdir rm -rf dist \;
    fd -t d '^dist$' | xargs rm -rf
    pnpm -r exec rm -rf dist
    rm -rf "$(git rev-parse --git-dir)/rebase-merge"
    git worktree add ../side && cp .env ../side/ && cd ../side && rm -rf dist
    rg --max-depth 3 --color never process.env
    grep -q '^DATABASE_URL=' .env && echo set
    grep -rl TOKEN --include='.env*' .
    sed -i .bak 's/a.env/b.env/' README.md
    yq -o json .env compose.yml
    cp -i .env.example .env
    git add . ':!.env'
    git log -p -S process.env
    git diff --stat -- .env
    git rm --cached .env
    openssl req -x509 -newkey rsa:2048 -keyout build/new.key -out build/new.crt
    openssl rsa -in certs/tls.key -pubout
    ssh-keygen -lf ~/.ssh/id_ed25519
    git checkout main && git pull && git checkout - && git push --force-with-lease
    git checkout main package.json && git push --force-with-lease
    git push --force-with-lease origin "$(git symbolic-ref --short HEAD)"
    git worktree add -b side ../side main && git -C ../side push --force-with-lease
    rm -rf ~/.gradle/daemon ~/go/pkg/mod ../other/.pytest_cache
    find ~/Documents -name .DS_Store -delete
    cat tests/fixtures/test.key node_modules/tls/test/key.pem
    echo A=1 > pkg/testdata/basic.env
    cd "$(mktemp -d)" && echo A=1 > .env && cat .env
    cat certs/rootCA.pem charts/web/templates/secrets.yaml
    if [ -d missing ]; then cd missing; rm -rf *; fi
"""


@pytest.mark.parametrize("command", [line.strip() for line in ALLOWED.strip().splitlines()])
def test_it_lets_ordinary_work_through(workspace, command):
    assert workspace.decide(command)["verdict"] == "allowed"
