import os
import shutil
import socket
import subprocess
import threading
import uuid
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

from tests.harness import eventually, free_port
from tests.support import ROOT

AMQP_URL = os.environ.get("TEST_AMQP_URL")
PROCFILE = dict(line.split(": ", 1) for line in (ROOT / "Procfile").read_text().splitlines())


class Switch:
    """Stands between seenit and a server, so that a test can cut every connection and refuse new ones."""

    def __init__(self, url, default_port):
        address = urlsplit(url)
        self._target, self._open, self.is_on = (address.hostname, address.port or default_port), [], True
        self._listener = socket.create_server(("127.0.0.1", 0))
        user = address.netloc.rpartition("@")[0]
        self.url = address._replace(
            netloc=f"{user}{'@' * bool(user)}127.0.0.1:{self._listener.getsockname()[1]}"
        ).geturl()
        threading.Thread(target=self._accept, daemon=True).start()

    def turn_off(self):
        self.is_on = False
        while self._open:
            with suppress(OSError):
                self._open.pop().shutdown(socket.SHUT_RDWR)

    def _accept(self):
        while True:
            near, _ = self._listener.accept()
            far = socket.socket()
            if not self.is_on or far.connect_ex(self._target):
                near.close()
                continue
            self._open += [near, far]
            for ends in ((near, far), (far, near)):
                ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self._copy, args=ends, daemon=True).start()

    @staticmethod
    def _copy(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def redis_url(tmp_path):
    """A Redis of the test's own, which it may flush."""
    if not shutil.which("redis-server"):
        pytest.skip("needs redis-server")
    port = free_port()
    server = subprocess.Popen(
        ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""],
        cwd=tmp_path,
        stdout=subprocess.DEVNULL,
    )
    eventually(lambda: socket.socket().connect_ex(("127.0.0.1", port)) == 0)
    yield f"redis://127.0.0.1:{port}"
    server.kill()
    server.wait()


@pytest.fixture
def amqp_url():
    return AMQP_URL or pytest.skip("needs TEST_AMQP_URL")


@pytest.fixture
def deploy(start, postgres_url, repo):
    """Runs the Procfile's own lines. Each process has a disk of its own."""

    class Deployment:
        def __init__(self, broker_url):
            self.database = Switch(postgres_url, 5432)
            self.broker = Switch(broker_url, 5672)
            assert self.run("release").popen.wait(60) == 0
            assert self.run(f"seenit sync {repo.name}").popen.wait(60) == 0

        def run(self, name):
            broker = {"REDIS_URL" if self.broker.url.startswith("redis") else "SEENIT_BROKER_URL": self.broker.url}
            return start(
                PROCFILE.get(name, name), DATABASE_URL=self.database.url, SEENIT_HOME=uuid.uuid4().hex, **broker
            )

        def web(self):
            return self.run("web").until_listening()

        def worker(self):
            worker = self.run("worker")
            eventually(lambda: '"working"' in worker.log)
            return worker

    return Deployment
