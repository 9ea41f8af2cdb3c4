from django.db.backends.postgresql import base
from django.db.backends.utils import CursorWrapper
from psycopg.pq import TransactionStatus


class DatabaseWrapper(base.DatabaseWrapper):
    def chunked_cursor(self) -> CursorWrapper:
        """`iterator()` streams its rows only inside a transaction.

        Outside one, a pooler may send each fetch to another session, which has no such cursor.
        Django's DISABLE_SERVER_SIDE_CURSORS would make a backup read whole tables into memory.
        """
        self.ensure_connection()
        is_in_transaction = (
            self.in_atomic_block
            or self.connection.info.transaction_status != TransactionStatus.IDLE
        )
        return super().chunked_cursor() if is_in_transaction else self.cursor()
