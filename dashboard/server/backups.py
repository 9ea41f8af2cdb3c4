"""A backup: a zip with the keys, and a line of JSON for each row. It suits either database.

It names the migrations that its rows follow, so any later release can load and then migrate it.
"""

import json
import zipfile
from base64 import b64encode
from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import Any, TypedDict

from django.apps import apps as current_apps
from django.apps.registry import Apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from django.utils.duration import duration_iso_string

from collector import __version__
from dashboard.activity.rebuilding import DERIVED, settle
from dashboard.compliance.exports.models import Export
from dashboard.core import migrating
from dashboard.core.files import Drafts, locked
from dashboard.proofs.archive import Archive, Unverified, open_archive
from dashboard.server import bootstrap
from dashboard.trail import bulk, keys, log

VERSION = 1
MANIFEST = "backup.json"
ROWS_PER_STEP = 500


class Manifest(TypedDict):
    v: int
    hookwatch: str
    made_at: str
    migrations: list[migrating.Target]
    tables: dict[str, int]  # The number of rows, by the model's label.


def back_up(path: Path) -> int:
    """Write a backup, and return the number of entries in it."""
    log.log_change("server.backup_began", actor=log.COMMAND_LINE)
    ours = [app for app in current_apps.get_app_configs() if app.name.startswith("dashboard.")]
    tables = [each for app in ours for each in app.get_models() if each not in (*DERIVED, Export)]
    graph = MigrationLoader(None).graph
    with (
        log.unaltered(),
        Drafts(path) as drafts,
        zipfile.ZipFile(drafts.open(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        bulk.snapshot(),
    ):
        counts = {model._meta.label_lower: _dump(model, archive) for model in tables}
        for name in keys.NAMES:
            archive.writestr(f"keys/{name}", keys.read(name))
        manifest: Manifest = {
            "v": VERSION,
            "hookwatch": __version__,
            "made_at": timezone.now().isoformat(),
            "migrations": sorted(each for app in ours for each in graph.leaf_nodes(app.label)),
            "tables": counts,
        }
        archive.writestr(MANIFEST, json.dumps(manifest, indent=2))
    log.log_change("server.backed_up", actor=log.COMMAND_LINE, entries=counts["trail.entry"])
    return counts["trail.entry"]


def _dump(model: type[models.Model], archive: zipfile.ZipFile) -> int:
    names, count = [field.attname for field in model._meta.concrete_fields], 0
    with archive.open(f"tables/{model._meta.label_lower}.jsonl", "w", force_zip64=True) as file:
        file.write(f"{json.dumps(names)}\n".encode())
        rows = model._default_manager.order_by("pk").values_list(*names)
        for row in rows.iterator(ROWS_PER_STEP):
            file.write(f"{json.dumps(row, default=_as_text)}\n".encode())
            count += 1
    return count


def _as_text(value: object) -> str:
    """Spell a value in the way that its field's `to_python` reads."""
    if isinstance(value, bytes):
        return b64encode(value).decode()
    return duration_iso_string(value) if isinstance(value, timedelta) else str(value)


def restore(path: str) -> None:
    """If this is interrupted it can be run again. Until then, other commands refuse to start."""
    settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open_archive(path) as archive, locked("prepare"):
        manifest, loader = _manifest(archive), MigrationLoader(None)
        targets = [(app, name) for app, name in manifest["migrations"]]
        if manifest["v"] > VERSION or not set(targets) <= loader.graph.nodes.keys():
            raise Unverified(
                f"The backup is of Hookwatch {manifest['hookwatch']}. Upgrade this one first."
            )
        wanted = bootstrap.Restore(manifest["made_at"], _origin(archive))
        begun, is_loaded = bootstrap.unfinished_restore(), bootstrap.has_trail()
        has_own_keys = not begun and len(keys.missing_signing_keys()) < 2
        if has_own_keys or (is_loaded and begun != wanted):
            raise Unverified(
                f"The database or {settings.KEYS_DIR} is in use, and a restore replaces nothing. "
                "Point HOOKWATCH_DATA_DIR, and DATABASE_URL if it is set, at new ones."
            )
        if not is_loaded:
            wanted.begin()
            migrating.start_at(targets)  # So the rows go through each migration that came later.
            apps = loader.project_state(targets).apps
            with transaction.atomic():
                _load(archive, manifest["tables"], apps)
                for name in keys.NAMES:
                    keys.store(name, archive.read(f"keys/{name}"))
    bootstrap.prepare()
    settle()


def _origin(archive: Archive) -> str:
    try:
        names, row = map(json.loads, archive.lines("tables/trail.head.jsonl"))
        return str(row[names.index("origin")])
    except (ValueError, IndexError):
        raise Unverified("The backup lacks rows of trail.head. Nothing was restored.") from None


def _manifest(archive: Archive) -> Manifest:
    try:
        manifest: Manifest = json.loads(archive.read(MANIFEST))
        if manifest.keys() >= Manifest.__required_keys__:
            return manifest
    except (ValueError, AttributeError):
        pass
    raise Unverified(f"{MANIFEST} is not as `hookwatch-server backup` writes it.")


def _load(archive: Archive, tables: dict[str, int], apps: Apps) -> None:
    # A migration may have put rows in them.
    names = [apps.get_model(label)._meta.db_table for label in tables]
    connection.ops.execute_sql_flush(
        connection.ops.sql_flush(no_style(), names, allow_cascade=True)
    )
    for label, expected in tables.items():
        model, lines = apps.get_model(label), archive.lines(f"tables/{label}.jsonl")
        fields = [model._meta.get_field(name) for name in json.loads(next(lines))]
        rows = _rows(fields, lines)
        while chunk := list(islice(rows, ROWS_PER_STEP)):
            bulk.insert(model, [field.column for field in fields], chunk)
        if model._default_manager.count() != expected:
            raise Unverified(f"The backup lacks rows of {label}. Nothing was restored.")
    connection.check_constraints()
    connection.ops.execute_sql_flush(
        connection.ops.sequence_reset_sql(no_style(), [apps.get_model(each) for each in tables])
    )


def _rows(fields: list[Any], lines: Iterator[bytes]) -> Iterator[list[Any]]:
    for line in lines:
        pairs = zip(fields, json.loads(line), strict=True)
        yield [
            field.get_db_prep_save(None if value is None else field.to_python(value), connection)
            for field, value in pairs
        ]
