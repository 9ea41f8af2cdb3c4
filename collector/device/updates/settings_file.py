"""Keep our hooks in one settings file, and leave the developer's own entries as they are."""

import hashlib
import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from collector import agents
from collector.agents.installation import Doctor, SettingsError
from collector.device import DeviceError
from collector.device.health import client
from collector.device.state import State, write_atomically, write_with_folders
from collector.model import Json


class SettingsFile:
    def __init__(self, path: str | Path, state: State, is_shared: bool = False) -> None:
        """A shared file is committed, so git may change it under us, and others read it."""
        self.is_shared = is_shared
        self.path = Path(path)
        self.state, self.format = state, agents.settings(state.agent)
        stem = hashlib.sha256(os.fsencode(path)).hexdigest()[:12]
        self.original = state.backups / f"{stem}-before-hookwatch.json"
        self.backup = state.backups / f"{stem}-before-last-change.json"

    def read(self) -> tuple[bytes, Json]:
        try:
            data = self.path.read_bytes()
            return data, self.format.parse(data)
        except FileNotFoundError:
            return b"", {}
        except OSError as error:
            raise self._untouched(f"it cannot be read ({error.strerror})") from None
        except SettingsError as error:
            raise self._untouched(str(error)) from None

    def read_loadable(self, doctor: Doctor | None = None) -> tuple[bytes, Json]:
        """As `read`, but only if the agent would load our hooks from this file."""
        data, content = self.read()
        self._merged(content, {event: [] for event in self.format.RECORDED})
        self._require_loadable(data, doctor)
        return data, content

    def check_writable(self) -> None:
        folder = next(parent for parent in self.path.resolve().parents if parent.exists())
        if not os.access(folder, os.W_OK):
            raise self._untouched(f"the folder {folder} is read-only")

    def install(self, hooks: Json, deny: Sequence[str] = ()) -> bool:
        """Make our entries equal to these, and say whether that changed the file."""
        data, content = self.read()
        merged = self.format.serialise(self._merged(content, hooks, deny), like=data)
        is_in_place = self.format.holds_ours(content, hooks, deny)
        self._require_loadable(data if is_in_place else merged)
        if not self.is_shared:
            self.state.expect_hooks(self.path, hooks)
        if is_in_place:
            return False
        self.check_writable()
        if not self.path.exists():
            self.original.unlink(missing_ok=True)
        elif self.format.without_ours(content) == content:
            write_atomically(self.original, data)
        self._write(merged, data)
        return True

    def is_tampered(self) -> bool:
        """Whether it has lost entries that we wrote to it."""
        content, expected = self.read()[1], self.state.expected_hooks().get(str(self.path))
        return bool(expected) and not self.format.holds_any_of(content, expected or [])

    def has_ours(self) -> bool:
        content = self.read()[1]
        return self.format.without_ours(content) != content

    def uninstall(self) -> None:
        """Remove our entries. If nothing else has changed, the earlier bytes come back."""
        data, content = self.read()
        rest = self.format.without_ours(content)
        if rest == content:
            return
        self.state.expect_hooks(self.path, None)
        if self.original.exists():
            original = self.original.read_bytes()
            with suppress(SettingsError):  # A damaged backup is not worth restoring.
                before = self.format.parse(original)
                if self.format.without_empty(rest) == self.format.without_empty(before):
                    self._write(original, data)
                    return
        elif not rest and not self.path.is_symlink():
            self.path.unlink()
            return
        self._write(self.format.serialise(rest, like=data), data)

    def _merged(self, content: Json, hooks: Json, deny: Sequence[str] = ()) -> Json:
        try:
            return self.format.with_ours(content, hooks, deny)
        except SettingsError as error:
            raise self._untouched(str(error)) from None

    def _require_loadable(self, data: bytes, doctor: Doctor | None = None) -> None:
        if faults := (doctor or client.doctor(self.state)).why_ignored(data):
            cause = f"{self.state.product_name} ignores the whole file, because {'; '.join(faults)}"
            raise self._untouched(cause)

    def _write(self, data: bytes, replaced: bytes) -> None:
        target = self.path.resolve()  # A link into a dotfiles repository stays a link.
        mode = 0o644 if self.is_shared else 0o600
        if target.exists():
            mode = stat.S_IMODE(target.stat().st_mode)
            write_atomically(self.backup, replaced)
        write_with_folders(target, data, mode)

    def _untouched(self, cause: str) -> DeviceError:
        return DeviceError(f"{self.path} was left untouched: {cause}. Mend it, then try again.")
