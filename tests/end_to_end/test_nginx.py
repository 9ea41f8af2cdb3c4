"""deploy/nginx.conf, run by a real nginx."""

import re
import resource
import socket
from contextlib import ExitStack

from tests.support.network import free_port, serving, system_program
from tests.support.server import CHECKOUT

MAIN = (CHECKOUT / "deploy/nginx.conf").read_text()
SITE = """
client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
uwsgi_temp_path {folder}; scgi_temp_path {folder}; access_log off;
server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass http://127.0.0.1:{upstream}; }} }}
"""
WAITING = 600  # Each takes two of nginx's connections, of which it usually has at most 1,024.


def test_its_limits_cover_the_largest_fleet_in_the_sizing_table():
    table = (CHECKOUT / "docs/deployment.md").read_text().partition("## Sizing")[2]
    devices = max(int(each.replace(",", "")) for each in re.findall(r"(?m)^\| ([\d,]+) \|", table))
    for limit in ("worker_connections", "worker_rlimit_nofile"):
        assert int(re.search(rf"(?m)^\s*{limit} (\d+);", MAIN)[1]) >= 4 * devices


def test_one_process_holds_more_waiting_devices_than_its_default_allows(tmp_path):
    with ExitStack() as stack:
        limits = resource.getrlimit(resource.RLIMIT_NOFILE)
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(limits[0], 4 * WAITING), limits[1]))
        upstream, port = stack.enter_context(socket.create_server(("127.0.0.1", 0))), free_port()
        upstream.settimeout(30)
        site = SITE.format(folder=tmp_path, port=port, upstream=upstream.getsockname()[1])
        (tmp_path / "site.conf").write_text(site)
        main = re.sub("/etc/nginx/conf.d|/run|/var/log/nginx", str(tmp_path), MAIN)
        (file := tmp_path / "main").write_text(f"daemon off; master_process off;\n{main}")
        stack.enter_context(serving(port, system_program("nginx"), "-e", "stderr", "-c", file))

        for number in range(WAITING):
            device = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
            device.sendall(request := b"GET /%d HTTP/1.0\r\n\r\n" % number)
            assert stack.enter_context(upstream.accept()[0]).recv(4096).startswith(request[:-2])
