"""Deployments, migrations and other changes to what is hosted. See `phrases.py`."""

from __future__ import annotations

from collector.effects.phrases import operations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.run import Table

DEPLOYS = {
    "terraform tofu opentofu terragrunt": "apply|import, run-all|run ... apply",
    "pulumi": "up|update",
    "cdk aws-cdk cdktf serverless sls sst sam chalice firebase firebase-tools eb": "deploy",
    "netlify ntl wrangler kamal copilot render dokku modal convex": "deploy|publish, * deploy",
    "vercel vc": "deploy|promote|rollback|redeploy, --prod",
    "fly flyctl": "deploy|launch",
    "railway azd zappa": "up|deploy|redeploy|update",
    "heroku": "container:release|pipelines:promote|rollback|releases:rollback",
    "amplify": "push|publish",
    "supabase": "functions deploy",
    "kubectl oc k": "apply|replace|patch|edit|scale|create, set image|env, rollout restart|undo",
    "helm": "install|upgrade|rollback",
    "helmfile skaffold": "apply|sync|run|deploy",
    "argocd": "app sync|rollback",
    "nomad": "run, job run",
    "ansible-playbook": "* !--check|-c|--syntax-check|--list-*",
    "cap mina dep": "... deploy",
    "aws": """deploy create-deployment, cloudformation deploy|create-stack|update-stack,
        ecs update-service|deploy, lambda update-function-*, elasticbeanstalk update-environment""",
    "gcloud": "... deploy",
    "az": "... deploy|up, deployment ... create",
    "docker podman nerdctl": "push, image|compose push, stack deploy, service update, --push",
    "gh glab": "pr|mr merge, release create, workflow run",
    "twine": "upload",
    "cargo poetry uv hatch flit lerna changeset": "publish",
    "gem nuget": "push",
    "mvn mvnw gradle gradlew": "... deploy|publish",
    "npm pnpm yarn bun make just task": "publish|deploy*|release, run|run-script deploy*|release",
    "deploy deploy.sh": "!--help",
}
MIGRATIONS = {
    "rails rake hanami": "... db:migrate|db:migrate:up|db:migrate:down|db:migrate:redo|db:rollback",
    "manage.py django-admin django": "migrate !--plan|--check",
    "alembic": "upgrade|downgrade !--sql",
    "flask": "db upgrade|downgrade",
    "artisan sail": "... migrate|migrate:rollback",
    "console symfony": "... doctrine:migrations:migrate, ... doctrine:schema:update --force",
    "mix": "... ecto.migrate|ecto.rollback",
    "prisma": "migrate deploy|dev !--create-only, db push",
    "drizzle-kit": "push*|migrate",
    "knex": "migrate:latest|migrate:rollback|migrate:up|migrate:down",
    "sequelize": "db:migrate|db:migrate:undo*",
    "typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm ace": (
        "schema:sync|migration:run|migration:revert|migration:up"
    ),
    "dotnet dotnet-ef": "... database update",
    "flyway liquibase": "migrate|undo|update|rollback*",
    "mvn mvnw gradle gradlew sbt": "... flyway:migrate|*flywaymigrate|liquibase:update",
    "goose migrate dbmate": "... up|down|redo|migrate|rollback",
    "diesel sqlx sea-orm-cli": "migrate|migration run|revert|redo|up|down",
    "atlas": "schema|migrate apply",
    "supabase": "db push, migration up",
    "wrangler": "d1 migrations apply",
    "npm pnpm yarn bun make just task": "... db[:_-]migrate|db[:_-]push|migrate|migrate[:_-]up",
}
WRITES = {
    "pg_restore mongorestore mongoimport mysqlimport pgloader": "*",
    "manage.py django-admin django": "loaddata|shell*|dbshell",
    "rails rake": "... db:seed|runner|r",
    "heroku": "config:set|ps:scale|ps:restart|restart",
    "fly flyctl": "secrets set|unset, scale",
    "aws": "* put-*|update-*|create-*|modify-*|batch-write-*",
}

PROGRAMS: Table = operations(
    {
        programs: {
            "deploy": DEPLOYS.get(programs, ""),
            "migrate": MIGRATIONS.get(programs, ""),
            "write-data": WRITES.get(programs, ""),
        }
        for programs in DEPLOYS | MIGRATIONS | WRITES
    }
)
