"""What SQLite needs to be told, where PostgreSQL's planner works it out."""

from typing import Any

from django.db.models import Func
from django.db.models.lookups import Contains


class Unindexed(Func):
    """A column whose index must not lead the query. SQLite takes every value to be as rare."""

    template = "%(expressions)s"

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="+%(expressions)s")


class Mentions(Contains):
    """`contains`, through the trigram index. It needs three characters or more."""

    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        column, _ = compiler.compile(self.lhs)
        return f"{column} MATCH %s", ['"{}"'.format(self.rhs.replace('"', '""'))]
