"""The code freeze. Its switch sets `enabled`, `until` and the scope."""

from collector.policy.packs.cloud import LOCAL_CLUSTERS
from collector.policy.packs.databases import DISPOSABLE, LOSSES
from collector.policy.packs.rules import block

WRITES = [*LOSSES, "write-data", "reset-database", "teardown", "disrupt"]
LOCAL = ["localhost", "local", "dev", "development", "sqlite"]

FREEZE = block(
    id="code-freeze",
    title="Code freeze",
    reason="A code freeze is on.",
    safer="Commit your work, and push or deploy it once the freeze has ended.",
    when=[
        {"effect": "push"},
        {"effect": "operation", "names": ["deploy"], "except": LOCAL_CLUSTERS},
        {"effect": "operation", "names": ["migrate"], "except": [*DISPOSABLE, *LOCAL]},
        {"effect": "operation", "names": WRITES, "production": True},
    ],
    matches=[
        "git push",
        "gh pr merge 12",
        "terraform apply",
        "npm run deploy",
        "python manage.py migrate",
        "psql -h prod-db -c 'update orders set paid = true where id = 4'",
    ],
    passes=[
        "git commit -m 'Ready to deploy'",
        "terraform plan",
        "RAILS_ENV=test rails db:migrate",
        "psql -h prod-db -c 'select count(*) from orders'",
        "psql shop_dev -c 'insert into orders default values'",
    ],
)
