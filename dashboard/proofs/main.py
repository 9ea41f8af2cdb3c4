"""The `hookwatch-verify` command."""

import argparse
import os
import sys
import zipfile
from pathlib import Path

from collector import __version__
from dashboard.proofs import checkpoint, notes, pack
from dashboard.proofs.archive import Unverified, open_archive
from dashboard.proofs.verifier import verify

MAX_TEXT = 64 * 1024


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="hookwatch-verify", description="Check an evidence pack, offline. Exits 0 or 1."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.add_argument("file", metavar="FILE", help="the pack, a zip")
    parser.add_argument(
        "--key",
        required=True,
        help="from `hookwatch-server public-key`, or a file that holds it. Never from the pack",
    )
    parser.add_argument(
        "--since",
        action="append",
        default=[],
        metavar="FILE",
        help="an earlier checkpoint or pack, with which this one must agree. May be given again",
    )
    options = parser.parse_args(argv)
    try:
        earlier = [checkpoint_in(path) for path in options.since]
        proved = verify(options.file, _keys(options.key), earlier)
    except Unverified as failure:
        print(f"NOT VERIFIED. {failure}", file=sys.stderr)
        return 1
    print("VERIFIED.", *proved, sep="\n")
    return 0


def _keys(given: str) -> list[str]:
    keys = (_text_of(given) if os.path.isfile(given) else given).replace(",", " ").split()
    try:
        for key in keys or [""]:
            notes.read_key(key)
    except notes.BadNote as error:
        raise Unverified(error) from None
    return keys


def checkpoint_in(path: str) -> checkpoint.TreeHead:
    try:
        if not zipfile.is_zipfile(path):
            return checkpoint.read(_text_of(path))
        with open_archive(path) as archive:
            return checkpoint.read(archive.read(pack.CHECKPOINT).decode(errors="replace"))
    except notes.BadNote as error:
        raise Unverified(f"{path}: {error}") from None


def _text_of(path: str) -> str:
    try:
        with Path(path).open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MAX_TEXT)
    except OSError as error:
        raise Unverified(f"{path} cannot be read: {error.strerror}.") from None
    if "\0" in text:
        raise Unverified(f"{path} is not UTF-8 text. If it is UTF-16, save it again as UTF-8.")
    return text
