"""Hookwatch as deploy/ runs it: nginx with TLS, two Daphnes, two workers, Redis and PostgreSQL."""

import os
import signal
import ssl
import subprocess
from contextlib import ExitStack, suppress
from functools import partial

import psycopg
import redis

from dashboard.server import own_redis
from tests.support.network import free_port, is_listening, system_program
from tests.support.postgres import Postgres
from tests.support.server import CHECKOUT, Server
from tests.support.tls import certificate_in, self_signed
from tests.support.waiting import until

# In one process, so that killing it cuts every connection.
NGINX = """
daemon off; master_process off; pid {folder}/nginx.pid; error_log stderr; events {{}}
http {{ client_body_temp_path {folder}/body; proxy_temp_path {folder}/proxy;
fastcgi_temp_path {folder}; uwsgi_temp_path {folder}; scgi_temp_path {folder}; access_log off;
{ours} }}
"""
WORKERS, WEBS = ("worker 1", "worker 2"), ("web 1", "web 2")


class Cluster(Server):
    def __init__(self, folder):
        super().__init__(folder, DATABASE_URL="")
        self.stack, self.running = ExitStack(), {}
        self.url = f"https://127.0.0.1:{self.port}"
        self.authority = folder / "authority.pem"
        self.authority.write_text(certificate_in(pem := self_signed(folder / "server.pem")))
        self.tls = ssl.create_default_context(cafile=self.authority)
        self.web_ports = free_port(), free_port()
        (folder / "nginx.conf").write_text(NGINX.format(folder=folder, ours=self._site(pem)))
        self.commands = {
            "nginx": [system_program("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"],
            **{name: [*self.program, "worker"] for name in WORKERS},
            **{
                name: [*self.program, "web", "--port", str(port)]
                for name, port in zip(WEBS, self.web_ports, strict=True)
            },
        }

    def _site(self, pem):
        """The files in deploy/nginx, with only their ports and paths changed."""
        text = "".join(file.read_text() for file in (CHECKOUT / "deploy/nginx").iterdir())
        for theirs, ours in {
            "listen 80;": f"listen 127.0.0.1:{free_port()};",
            "listen 443 ": f"listen 127.0.0.1:{self.port} ",
            ":8001 ": f":{self.web_ports[0]} ",
            ":8002 ": f":{self.web_ports[1]} ",
            "/etc/hookwatch/tls/fullchain.pem": str(pem),
            "/etc/hookwatch/tls/privkey.pem": str(pem),
            "/var/log/nginx": str(self.folder),
        }.items():
            assert theirs in text
            text = text.replace(theirs, ours)
        return text

    def start(self):
        self.postgres = self.stack.enter_context(Postgres())
        self.socket = self.postgres.folder / "redis.sock"
        self.commands = {"Redis": own_redis.command(self.socket), **self.commands}
        self.env |= {"DATABASE_URL": self.postgres.url(), "REDIS_URL": f"unix://{self.socket}"}
        self.env |= {"HOOKWATCH_URL": self.url, "HOOKWATCH_LOG_FORMAT": "json"}
        self.supervise()
        until(self.is_whole, seconds=120)
        return self

    def supervise(self):
        """Start whatever is not running, as systemd would."""
        with self.log.open("a") as log:
            for name, command in self.commands.items():
                if name not in self.running or self.running[name].poll() is not None:
                    self.running[name] = subprocess.Popen(
                        command, env=self.env, cwd=self.folder, stdout=log, stderr=log
                    )

    def is_whole(self):
        with suppress(OSError, redis.RedisError):
            workers = {
                self.worker_named(each) for each in self.redis().zrange("hookwatch:workers", 0, -1)
            }
            return (
                workers >= set(WORKERS)
                and all(map(is_listening, self.web_ports))
                and self.get("/healthz")
            )
        return False

    def worker_named(self, consumer):
        pid = int(consumer.rpartition(b"-")[2])
        return next((name for name in WORKERS if self.running[name].pid == pid), None)

    def redis(self):
        return redis.Redis(unix_socket_path=str(self.socket))

    def kill(self, name):
        self.running[name].kill()
        self.running[name].wait()

    def crash_postgres(self):
        os.kill(self.postgres.pid, signal.SIGKILL)
        until(partial(self.postgres.start, check=False))

    def cut_connections(self):
        with suppress(redis.ConnectionError):  # It may have just been killed.
            for kind in ("normal", "pubsub"):
                self.redis().client_kill_filter(_type=kind)
        with psycopg.connect(self.postgres.url()) as connection:
            connection.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
                "WHERE backend_type = 'client backend' AND pid != pg_backend_pid()"
            )

    def stop(self):
        for name in reversed(self.running):
            self.kill(name)
        self.stack.close()

    def enrol(self, device, person="dev@test.example"):
        device.run("enroll", self.url, self.invite(person), "--ca-file", self.authority)
        return device
