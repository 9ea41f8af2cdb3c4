"""Pack the running installation into a wheel, so that devices get the server's own version."""

import io
import stat
import zipfile
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib import metadata
from pathlib import Path

from django.conf import settings

import collector

FILENAME = f"hookwatch-{collector.__version__}-py3-none-any.whl"
_INFO = f"hookwatch-{collector.__version__}.dist-info"
_WHEEL = "Wheel-Version: 1.0\nGenerator: hookwatch\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def is_available() -> bool:
    """Not in a checkout that was never installed, which has no metadata to pack."""
    try:
        return metadata.version("hookwatch") == collector.__version__
    except metadata.PackageNotFoundError:
        return False


@cache
def build() -> bytes:
    files = dict(_files())
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{_INFO}/RECORD"] = "".join([*record, f"{_INFO}/RECORD,,\n"]).encode()
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(
                name
            )  # With a fixed date, every process builds the same bytes.
            member.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return wheel.getvalue()


def _files() -> Iterator[tuple[str, bytes]]:
    trees = [
        ("collector", Path(collector.__file__).parent, "*.py"),
        ("dashboard", settings.PACKAGE_DIR, "*.py"),
        ("dashboard/templates", settings.ASSETS_DIR / "templates", "*.*"),
        ("dashboard/static", settings.ASSETS_DIR / "static", "*.*"),
    ]
    for prefix, folder, pattern in trees:
        for path in sorted(folder.rglob(pattern)):
            yield f"{prefix}/{path.relative_to(folder)}", path.read_bytes()
    installed = metadata.distribution("hookwatch")
    for name in ("METADATA", "entry_points.txt"):
        yield f"{_INFO}/{name}", (installed.read_text(name) or "").encode()
    for name in ("LICENSE", "NOTICE"):
        yield f"{_INFO}/licenses/{name}", (installed.read_text(f"licenses/{name}") or "").encode()
    yield f"{_INFO}/WHEEL", _WHEEL.encode()


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(sha256(data).digest()).rstrip(b"=").decode()
