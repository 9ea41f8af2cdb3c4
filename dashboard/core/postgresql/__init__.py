"""A database backend: Django's own for PostgreSQL, made safe behind a pooler such as PgBouncer."""
