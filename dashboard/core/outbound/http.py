"""POST to a destination or a forwarder, at an address that has been checked."""

import ssl
from base64 import b64encode
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

import urllib3
from requests.utils import get_environ_proxies, select_proxy
from urllib3.exceptions import ConnectTimeoutError, HTTPError, SSLError

from dashboard.core.outbound.connections import checked_addresses
from dashboard.core.outbound.errors import PinMismatch

MAX_ANSWER_BYTES = 64 * 1024


class Answer(NamedTuple):
    status: int
    retry_after: int  # In seconds, or 0.
    body: bytes


def post(
    url: str,
    body: bytes,
    headers: dict[str, str],
    *,
    timeout: float,
    tls: ssl.SSLContext,
    fingerprint: str = "",
) -> Answer:
    """No redirect is followed. Raises `Forbidden`, or an `OSError` that `explain_error` reads."""
    target = urllib3.util.parse_url(url)
    host, proxy = (target.host or "").strip("[]"), _proxy_for(url)
    addresses = checked_addresses(host)
    if proxy and target.scheme == "https" and not fingerprint:
        # Proxies allow hosts by name. That is safe here, as the certificate must match the name.
        addresses = [host]
    headers = {"Host": target.netloc or "", "User-Agent": "Hookwatch", **headers}
    headers |= _basic_auth(url, "Authorization")
    options: dict[str, Any] = {
        "ssl_context": tls,
        "cert_reqs": tls.verify_mode,
        "server_hostname": host,
        "assert_fingerprint": fingerprint or None,
        "timeout": timeout,
    }
    if proxy:
        login = _basic_auth(proxy, "Proxy-Authorization")
        pools: urllib3.PoolManager = urllib3.ProxyManager(proxy, proxy_headers=login, **options)
    else:
        pools = urllib3.PoolManager(**options)
    with pools:
        for address in addresses:
            pinned = target._replace(auth=None, host=f"[{address}]" if ":" in address else address)
            try:
                return _request(pools, pinned.url, body, headers)
            except ConnectTimeoutError as error:  # Nothing was sent, so try the next.
                failure = error
            except HTTPError as error:
                # urllib3 checks a pin itself. Every other TLS error wraps one of OpenSSL's.
                is_own = isinstance(error, SSLError) and not isinstance(error.args[0], OSError)
                if fingerprint and is_own:
                    raise PinMismatch from None
                raise OSError("The request failed.") from error
    raise OSError("The connection failed.") from failure


def _request(pools: urllib3.PoolManager, url: str, body: bytes, headers: dict[str, str]) -> Answer:
    with pools.urlopen(
        "POST",
        url,
        body=body,
        headers=headers,
        redirect=False,
        retries=False,
        preload_content=False,
    ) as response:
        wait = response.headers.get("Retry-After", "")
        seconds = min(int(wait[:9]), 3600) if wait.isdecimal() else 0
        return Answer(response.status, seconds, response.read(MAX_ANSWER_BYTES))


def _proxy_for(url: str) -> str:
    proxy = select_proxy(url, get_environ_proxies(url)) or ""
    return proxy if not proxy or "://" in proxy else f"http://{proxy}"


def _basic_auth(url: str, header: str) -> dict[str, str]:
    parts = urlsplit(url)
    if not parts.username:
        return {}
    login = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
    return {header: f"Basic {b64encode(login.encode()).decode()}"}
