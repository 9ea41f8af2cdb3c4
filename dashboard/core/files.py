"""Atomic writes of files, and locks between processes."""

import fcntl
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Self

from django.conf import settings

_PREFIX, _SUFFIX = ".hookwatch-", ".partial"


def part_of(path: Path, number: int) -> Path:
    """trail.csv, then trail-2.csv, and so on."""
    return path if number == 1 else path.with_stem(f"{path.stem}-{number}")


class Drafts:
    """Private files that take their names only once all of them are safely on disk.

    Each is locked while it is written, so an unlocked one was left by a killed process.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._files: list[IO[bytes]] = []

    def __enter__(self) -> Self:
        remove_abandoned_drafts(self.path.parent)
        return self

    def __len__(self) -> int:
        return len(self._files)

    def open(self) -> IO[bytes]:
        """Open the next part."""
        while True:
            file = tempfile.NamedTemporaryFile(  # noqa: SIM115
                dir=self.path.parent, prefix=_PREFIX, suffix=_SUFFIX, delete=False
            )
            with suppress(OSError):  # Where there are no locks, nothing is removed either.
                fcntl.flock(file, fcntl.LOCK_EX)
            if os.path.exists(file.name):  # Until it was locked, it looked abandoned.
                self._files.append(file)
                return file
            file.close()

    def __exit__(self, kind: object, *_: object) -> None:
        with ExitStack() as afterwards:
            for file in self._files:
                afterwards.callback(_discard, file)
            if kind is None:
                for file in self._files:
                    file.flush()
                    _sync(file.fileno())
                for number, file in enumerate(self._files, 1):
                    os.replace(file.name, part_of(self.path, number))
                folder = os.open(self.path.parent, os.O_RDONLY)
                afterwards.callback(os.close, folder)
                _sync(folder)


def remove_abandoned_drafts(folder: Path) -> None:
    """Delete what killed processes left, as it may hold keys or events that were later erased."""
    for path in filter(Path.is_file, folder.glob(f"{_PREFIX}*{_SUFFIX}")):
        with suppress(OSError), path.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            path.unlink()


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # There, fsync leaves the data in the drive's cache.
        with suppress(OSError):  # A network share may not offer more.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def _discard(file: IO[bytes]) -> None:
    Path(file.name).unlink(missing_ok=True)
    with suppress(OSError):  # On a full disk, closing fails as writing did.
        file.close()


@contextmanager
def locked(name: str, *, shared: bool = False, wait: bool = True) -> Iterator[None]:
    """A lock that ends with its process. Without `wait`, raises `BlockingIOError` if it is held."""
    with open(settings.DATA_DIR / f"{name}.lock", "a") as file:
        mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        fcntl.flock(file, mode if wait else mode | fcntl.LOCK_NB)
        yield


def is_locked(name: str) -> bool:
    try:
        with locked(name, shared=True, wait=False):
            return False
    except BlockingIOError:
        return True
