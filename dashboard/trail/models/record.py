"""The trail itself."""

import json
from datetime import UTC, datetime
from typing import Any

from django.db import models

from dashboard.proofs.header import Header


class Head(models.Model):
    """The one row that every writer locks."""

    origin = models.CharField(max_length=64)
    size = models.BigIntegerField(default=0)
    at = models.BigIntegerField(default=0)
    derivation = models.PositiveSmallIntegerField(default=0)  # The version of the derived rows.

    def __str__(self) -> str:
        return f"{self.origin} at size {self.size}"


class Entry(models.Model):
    """One record. `header` and `body` are the hashed bytes; the other columns are copies."""

    seq = models.BigIntegerField(primary_key=True)
    at = models.BigIntegerField()
    kind = models.CharField(max_length=40)
    header = models.BinaryField()
    salt = models.BinaryField()
    body = models.BinaryField()

    class Meta:
        verbose_name_plural = "entries"

    def __str__(self) -> str:
        return f"{self.seq}: {self.kind}"

    @property
    def logged_at(self) -> datetime:
        return datetime.fromtimestamp(self.at / 1000, UTC)

    def read_header(self) -> Header:
        return Header.decode(bytes(self.header))

    def read_body(self) -> dict[str, Any]:
        body: dict[str, Any] = json.loads(bytes(self.body))
        return body


class Tile(models.Model):
    pk = models.CompositePrimaryKey("level", "index")
    level = models.SmallIntegerField()
    index = models.BigIntegerField()
    hashes = models.BinaryField()

    def __str__(self) -> str:
        return f"tile {self.level}/{self.index}"


class Checkpoint(models.Model):
    size = models.BigIntegerField(primary_key=True)
    note = models.TextField()
    signed_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"checkpoint at size {self.size}"
