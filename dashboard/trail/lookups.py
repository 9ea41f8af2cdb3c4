"""What SQLite needs to be told, where PostgreSQL's planner works it out."""

from typing import Any

from django.db.models import Func, Lookup


class Unindexed(Func):
    """A column whose index must not lead the query. SQLite takes every value to be as rare."""

    template = "%(expressions)s"

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="+%(expressions)s")


class HasTrigrams(Lookup):  # type: ignore[type-arg]
    """FTS5's own search, which is asked of a hidden column that has the table's name."""

    prepare_rhs = False

    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        table = compiler.quote_name_unless_alias(self.lhs.alias)
        quoted = ('"{}"'.format(trigram.replace('"', '""')) for trigram in self.rhs)
        return f"{table}.{self.lhs.target.model._meta.db_table} MATCH %s", [" ".join(quoted)]
