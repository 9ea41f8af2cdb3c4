"""Validate the server's address, the proxy and the certificate authority given at enrolment."""

import ipaddress
import os
import ssl
import urllib.request
from urllib.parse import SplitResult, urlsplit

from collector.device import DeviceError

# The variables that name a private authority for OpenSSL, curl and Node.js.
AUTHORITY_VARIABLES = ("SSL_CERT_FILE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")


def server_url(typed: str) -> str:
    """The server's address, if a token may be sent to it."""
    parts = _parse_url(typed.strip())
    if not parts or parts.scheme not in ("http", "https") or parts.username is not None:
        raise DeviceError(
            f"{typed!r} is not a server's address, such as https://hookwatch.example."
        )
    if parts.scheme == "http" and not _is_loopback(parts.hostname or ""):
        raise DeviceError(
            "Plain http would expose this device's token and commands, so it is only allowed "
            "on loopback. Use the server's https address."
        )
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def _parse_url(url: str) -> SplitResult | None:
    try:
        parts = urlsplit(url)
        return parts if parts.hostname and parts.port != 0 else None
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def proxy_for(url: str, typed: str | None, earlier: str) -> str:
    """Prefer what was typed, where "" means none, then the environment, then the last proxy."""
    proxy = typed
    if proxy is None:
        is_bypassed = urllib.request.proxy_bypass(urlsplit(url).netloc)
        proxy = "" if is_bypassed else urllib.request.getproxies().get("https", earlier)
    if not proxy or not url.startswith("https:"):
        return ""
    proxy = proxy.strip() if "://" in proxy else f"http://{proxy.strip()}"
    if (parts := _parse_url(proxy)) and parts.scheme == "http":
        return proxy
    raise DeviceError("The proxy must be like http://proxy.example:3128. Give one with --proxy.")


def authority(typed: str | None, earlier: str) -> str:
    """The file of a private certificate authority, with the same preferences as the proxy."""
    named = (os.environ[name] for name in AUTHORITY_VARIABLES if os.environ.get(name))
    path = next(named, earlier) if typed is None else typed
    if typed:
        try:
            ssl.create_default_context(cafile=typed)
        except OSError:
            raise DeviceError(f"{typed} is not a readable file of PEM certificates.") from None
    return os.path.abspath(path) if path else ""
