"""Read an untrusted zip. Nothing is extracted to disk, and every read has a size limit."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import PurePosixPath

MAX_BYTES = 16 * 1024 * 1024  # Of the zip's directory, of a line, and of a file read whole.


class Unverified(Exception):
    """A pack or a backup failed a check. The message is shown to the user."""


class _BoundedFile(io.FileIO):
    """zipfile would read a zip's whole directory at once, however large it claims to be."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > MAX_BYTES:
            raise Unverified(f"The zip's list of files is over {MAX_BYTES >> 20} MiB.")
        return super().read(size)


class Archive:
    def __init__(self, file: zipfile.ZipFile) -> None:
        self._file = file
        self.sizes: dict[str, int] = {}
        for member in file.infolist():
            name = member.orig_filename
            if name.startswith("/") or ".." in PurePosixPath(name).parts or "\\" in name:
                raise Unverified(f"The zip names a path outside itself: {name!a}.")
            if name in self.sizes:
                raise Unverified(f"The zip has {name!a} twice.")
            is_plain = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            if not is_plain or member.flag_bits & 1:
                raise Unverified(f"{name!a} is encrypted, or packed in a way that ours never are.")
            if not member.is_dir():
                self.sizes[name] = member.file_size

    def read(self, name: str) -> bytes:
        if self.sizes.get(name, 0) > MAX_BYTES:
            raise Unverified(f"{name} is over {MAX_BYTES >> 20} MiB.")
        with self._open(name) as member:
            return member.read(MAX_BYTES)

    def lines(self, name: str) -> Iterator[bytes]:
        with self._open(name) as member:
            yield from iter(partial(member.readline, MAX_BYTES), b"")

    def sha256(self, name: str) -> str:
        with self._open(name) as member:
            return hashlib.file_digest(member, "sha256").hexdigest()

    def _open(self, name: str) -> io.BufferedReader:
        if name not in self.sizes:
            raise Unverified(f"The zip has no {name}, so it is not ours, or is not whole.")
        return io.BufferedReader(self._file.open(name), 1 << 18)  # type: ignore[arg-type]


@contextmanager
def open_archive(path: str) -> Iterator[Archive]:
    try:
        with _BoundedFile(path) as raw, zipfile.ZipFile(raw) as file:
            yield Archive(file)
    except OSError as error:
        raise Unverified(f"{path} cannot be read: {error.strerror}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise Unverified(f"{path} is not a whole zip. Was it cut short? ({error!s:.200})") from None
