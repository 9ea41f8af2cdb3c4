"""Pack the running installation into a wheel, so that devices get the server's own version."""

import io
import re
import stat
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from hashlib import sha256
from importlib import metadata
from pathlib import Path

from django.conf import settings
from django.utils.http import urlsafe_base64_encode

import collector
from collector.protocol import is_older

FILENAME = f"hookwatch-{collector.__version__}-py3-none-any.whl"
_FILENAME = re.compile(r"hookwatch-([0-9]{1,4}(?:\.[0-9]{1,4}){2})-py3-none-any\.whl")
_WHEEL = "Wheel-Version: 1.0\nGenerator: hookwatch\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def is_available() -> bool:
    """False in a checkout that was never installed, which has no metadata to pack."""
    try:
        return metadata.version("hookwatch") == collector.__version__
    except metadata.PackageNotFoundError:
        return False


def version_in(filename: str) -> str | None:
    """The version that an install command asks for, if this server can have issued that command."""
    if filename == FILENAME:
        return collector.__version__
    found = _FILENAME.fullmatch(filename)
    return found[1] if found and is_older(found[1], collector.__version__) else None


@lru_cache(maxsize=4)
def build(label: str = collector.__version__, *, with_server: bool = True) -> bytes:
    """Build a wheel of the running code.

    A command from before the server's upgrade names an older version, and pip refuses a wheel whose
    metadata differs from that name. So the metadata has the version in `label`.
    """
    info = f"hookwatch-{label}.dist-info"
    files = dict(_code(with_server))
    files |= {f"{info}/{name}": text.encode() for name, text in _metadata(label, with_server)}
    digests = {name: urlsafe_base64_encode(sha256(data).digest()) for name, data in files.items()}
    record = [f"{name},sha256={digests[name]},{len(data)}\n" for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, data in files.items():
            # With its fixed default date, every process builds the same bytes.
            member = zipfile.ZipInfo(name)
            member.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return wheel.getvalue()


def _code(with_server: bool) -> Iterator[tuple[str, bytes]]:
    client = [("collector", Path(collector.__file__).parent, "*.py")]
    server = [
        ("dashboard", settings.PACKAGE_DIR, "*.py"),
        ("dashboard/templates", settings.ASSETS_DIR / "templates", "*.*"),
        ("dashboard/static", settings.ASSETS_DIR / "static", "*.*"),
    ]
    for prefix, folder, pattern in client + server if with_server else client:
        for path in sorted(folder.rglob(pattern)):
            yield f"{prefix}/{path.relative_to(folder)}", path.read_bytes()


def _metadata(label: str, with_server: bool) -> Iterator[tuple[str, str]]:
    installed = metadata.distribution("hookwatch")
    text = installed.read_text("METADATA") or ""
    yield "METADATA", text.replace(f"\nVersion: {installed.version}\n", f"\nVersion: {label}\n", 1)
    scripts = (installed.read_text("entry_points.txt") or "").splitlines(keepends=True)
    kept = (line for line in scripts if with_server or "= dashboard." not in line)
    yield "entry_points.txt", "".join(kept)
    for name in ("licenses/LICENSE", "licenses/NOTICE"):
        yield name, installed.read_text(name) or ""
    yield "WHEEL", _WHEEL
