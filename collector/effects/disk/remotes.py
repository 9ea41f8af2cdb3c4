"""Where Git's configuration says that a remote leads."""

from __future__ import annotations

import os

from collector.effects.disk.repository import UNDETERMINED, plain_name, read_settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collector.effects.disk.probe import Probe

    Settings = list[tuple[str, str]]

USER_FILES = (".config/git/config", ".gitconfig")
SECTIONS = ("[remote", "[branch", "[url", "[include")


def all_settings(probe: Probe, common: str) -> Settings:
    """The user's and then the repository's, so that the last value of a key is the one in force."""
    files = [*(f"{probe.home}/{name}" for name in USER_FILES), f"{common}/config"]
    return [setting for file in files for setting in read_settings(probe, file, SECTIONS)]


def unabbreviated(probe: Probe, common: str, top: str, urls: list[str]) -> list[str]:
    """The names of addresses that may be paths from `top`, or short for others, as `work:shop`."""
    settings = all_settings(probe, common)
    return [name_from(top, _rewritten(settings, url, "insteadof") or url) for url in urls]


def default_remote(settings: Settings, branch: str) -> str:
    """Where `git push` goes when it is given no remote."""
    keys = (f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote")
    return next((values[-1] for key in keys if (values := _values(settings, key))), "origin")


def push_urls(settings: Settings, remote: str) -> list[str]:
    """`remote` is a remote's name, or an address. See "Git URLs" in git-push(1)."""
    if urls := _values(settings, f"remote.{remote}.pushurl"):
        return [_rewritten(settings, url, "insteadof") or url for url in urls]
    is_address = ":" in remote or "/" in remote or remote.startswith(".") or "…" in remote
    return [
        _rewritten(settings, url, "pushinsteadof") or _rewritten(settings, url, "insteadof") or url
        for url in _values(settings, f"remote.{remote}.url") or [remote] * is_address
    ]


def is_local(url: str) -> bool:
    return ":" not in url.partition("/")[0]


def name_from(folder: str, url: str) -> str:
    """The name of an address, which may be a path from `folder`."""
    if url.startswith("…") or (is_local(url) and "…" in url):
        return UNDETERMINED[0]
    name = plain_name(os.path.normpath(os.path.join(folder, url)) if is_local(url) else url)
    return UNDETERMINED[0] if "…" in name else name


def _values(settings: Settings, wanted: str) -> list[str]:
    return [value for key, value in settings if key == wanted]


def _rewritten(settings: Settings, url: str, kind: str) -> str:
    """By the longest `url.BASE.insteadOf` that fits, or the empty string if none does."""
    fitting = [
        (len(start), key[len("url.") : -len(kind) - 1] + url[len(start) :])
        for key, start in settings
        if key.startswith("url.") and key.endswith(f".{kind}") and url.startswith(start)
    ]
    return max(fitting)[1] if fitting else ""
