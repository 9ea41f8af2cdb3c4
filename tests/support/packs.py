"""Evidence packs, as an auditor checks them and as a forger would alter them."""

import csv
import io
import json
import zipfile
from dataclasses import replace
from hashlib import sha256

from dashboard.proofs import notes, pack
from dashboard.proofs.header import commitment
from dashboard.proofs.merkle import leaf_hash
from dashboard.proofs.verifier import verify
from dashboard.trail import keys, signing, tree
from dashboard.trail.models import Checkpoint, Entry, Head, Tile


class Pack:
    def __init__(self, path):
        self.path = path
        with zipfile.ZipFile(path) as archive:
            self.files = {name: archive.read(name) for name in archive.namelist()}
        self.manifest = json.loads(self.files[pack.MANIFEST])
        self.lines = self.files[pack.ENTRIES].splitlines(keepends=True)
        self.entries = list(map(json.loads, self.lines))

    def verify(self, *earlier, key=None):
        return "\n".join(verify(str(self.path), [key] if key else signing.verifier_keys(), earlier))

    def table(self, name):
        return list(csv.DictReader(io.StringIO(self.files[f"{name}.csv"].decode("utf-8-sig"))))

    def place_of(self, text):
        return next(at for at, line in enumerate(self.lines) if text.encode() in line)

    def save(self, *, signed=False):
        """With `signed`, as someone would who holds the server's key."""
        self.files[pack.ENTRIES] = b"".join(self.lines)
        if signed:
            self.manifest["files"] = {
                name: {
                    "bytes": len(self.files[name]),
                    "sha256": sha256(self.files[name]).hexdigest(),
                }
                for name in self.manifest["files"]
            }
            self.files[pack.MANIFEST] = manifest = json.dumps(self.manifest).encode()
            text = f"{pack.MANIFEST_TITLE}\n{sha256(manifest).hexdigest()}\n"
            self.files[pack.SIGNATURE] = notes.sign(
                text, Head.objects.get().origin, keys.trail_key()
            ).encode()
        with zipfile.ZipFile(self.path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in self.files.items():
                archive.writestr(name, data)
        return self


def rewrite_history(seq):
    """Change an entry as someone would who holds the database: every hash is made to fit."""
    entry = Entry.objects.get(seq=seq)
    entry.body = bytes(entry.body).replace(b"{", b'{"forged":true,', 1)
    entry.header = replace(entry.read_header(), body=commitment(entry.salt, entry.body)).encode()
    entry.save()
    Tile.objects.all().delete()
    headers = Entry.objects.order_by("seq").values_list("header", flat=True)
    tree.grow(0, [leaf_hash(bytes(header)) for header in headers])
    Checkpoint.objects.all().delete()
