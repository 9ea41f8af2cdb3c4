import pytest

from collector.policy.packs import default_policy
from collector.policy.packs.freeze import FREEZE

FROZEN = default_policy() | {"rules": [FREEZE | {"enabled": True}]}
STOPPED = """
    git subtree push --prefix dist origin pages
    gh api -X PUT repos/acme/shop/pulls/1/merge
    bash scripts/deploy.sh
    ./scripts/deploy-prod.sh
    python scripts/deploy.py --env prod
    npx vercel --yes
    make build deploy
    yarn workspace web deploy
    turbo run deploy
    npx semantic-release
    docker buildx build --push .
    npm run db:migrate:prod
    rsync -a dist/ prod-web:/srv/shop
    aws s3 sync dist s3://prod-site
    curl -X POST https://api.prod.example/orders
    docker --context prod compose up -d
"""
PASSED = """
    git push --dry-run
    npm install migrate
    npm test deploy
    vercel dev
    ./deploy.sh --help
    bash scripts/test.sh deploy
    wrangler d1 migrations apply db --local
    DATABASE_URL=postgres://localhost/shop alembic upgrade head
    gcloud deploy releases list
    docker push localhost:5000/shop
    docker compose up -d
    scp prod-web:/var/log/shop.txt .
    curl https://api.prod.example/orders
    curl -X POST http://localhost:8000/prod/orders
    kubectl --context kind-shop apply -f shop.yaml
"""


@pytest.mark.parametrize(
    ("commands", "verdict"), [(STOPPED, "blocked"), (PASSED, "allowed")], ids=["stopped", "passed"]
)
def test_it_stops_releases_and_leaves_local_work(workspace, commands, verdict):
    verdicts = {
        command: workspace.decide(command, policy=FROZEN)["verdict"]
        for command in commands.strip().splitlines()
    }
    assert verdicts == dict.fromkeys(verdicts, verdict)
