"""The Procfile's processes, on a PostgreSQL and a Redis that the fault run starts for itself."""

import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import psycopg
import redis

from tests.harness import Process, eventually
from tests.support import ROOT

PROCFILE = dict(line.split(": ", 1) for line in (ROOT / "Procfile").read_text().splitlines())
WEBS, WORKERS = ("web 1", "web 2"), ("worker 1", "worker 2")


class Part(ABC):
    """A process that can be ended and started again."""

    popen: subprocess.Popen[bytes] | None = None
    stop_signal = signal.SIGTERM
    is_up = False

    @abstractmethod
    def start(self) -> None: ...

    def stop(self) -> None:
        assert self.popen
        self.is_up = False
        self.popen.send_signal(self.stop_signal)
        self.popen.wait(60)

    def kill(self) -> None:
        self.is_up = False
        if self.popen and self.popen.poll() is None:
            self.popen.send_signal(signal.SIGSTOP)  # so that it starts no further child
            for child in psutil.Process(self.popen.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            self.popen.kill()
            self.popen.wait()

    def stall(self, seconds: float, meanwhile: Callable[[], None]) -> None:
        assert self.popen
        self.popen.send_signal(signal.SIGSTOP)
        meanwhile()
        time.sleep(seconds)
        self.popen.send_signal(signal.SIGCONT)

    def calls_from(self, port: int) -> bool:
        with suppress(psutil.Error):
            if self.popen and self.is_up:
                return any(each.laddr.port == port for each in psutil.Process(self.popen.pid).net_connections("tcp"))
        return False


class Server(Part):
    def __init__(self, command: list[str], folder: Path, ping: Callable[[], object], user: str | None = None) -> None:
        self._command, self._folder, self._ping, self._user = command, folder, ping, user

    def start(self) -> None:
        with (self._folder / "server.log").open("a") as log:
            self.popen = subprocess.Popen(self._command, stdout=log, stderr=log, cwd=self._folder, user=self._user)
        self.is_up = eventually(self._answers)

    def _answers(self) -> bool:
        assert self.popen
        if self.popen.poll() is not None:
            raise RuntimeError(f"{self._command[0]} did not start: see {self._folder}/server.log")
        with suppress(psycopg.OperationalError, redis.ConnectionError):
            self._ping()
            return True
        return False


class Dyno(Part):
    """One line of the Procfile. Each start has an empty disk."""

    def __init__(self, kind: str, variables: dict[str, str], folder: Path) -> None:
        self._kind, self._variables, self._folder = kind, variables, folder

    def start(self) -> None:
        self.process = Process(PROCFILE[self._kind], self._variables | {"SEENIT_HOME": uuid.uuid4().hex}, self._folder)
        self.popen = self.process.popen
        # It exits if the database is down when it starts, and a host would start it again.
        ready = {"web": '"listening"', "worker": '"working"', "beat": '"keeping time"'}[self._kind]
        eventually(lambda: ready in self.process.log or self.process.popen.poll() is not None)
        self.is_up = self.popen.poll() is None


class Cluster(ExitStack):
    """Leaving it ends every process that it started."""

    def __init__(self, folder: Path, variables: dict[str, str]) -> None:
        super().__init__()
        self._folder, self._variables = folder, variables
        self.parts: dict[str, Part] = {}
        self.dynos: dict[str, Dyno] = {}
        self.database_url = ""

    def start(self) -> None:
        variables = self._variables | {"DATABASE_URL": self._start_postgresql(), "REDIS_URL": self._start_redis()}
        release = Process(PROCFILE["release"], variables, self._folder)
        self.callback(release.kill)
        if release.popen.wait(120):
            sys.exit(release.log)
        for name in (*WEBS, *WORKERS, "beat"):
            self.dynos[name] = Dyno(name.split()[0], variables, self._folder)
            self._add(name, self.dynos[name])

    def _add(self, name: str, part: Part) -> None:
        self.parts[name] = part
        self.callback(part.kill)
        part.start()

    def _start_postgresql(self) -> str:
        folder, port = self._folder / "postgresql", _unused_port()
        user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL does not run as root
        folder.mkdir()
        if user:
            self._folder.chmod(0o711)
            shutil.chown(folder, user)
        create = [_program("initdb"), "-D", "data", "-U", "seenit", "-A", "trust", "-E", "UTF8", "--locale", "C"]
        subprocess.run(create, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)
        url = self.database_url = f"postgres://seenit@127.0.0.1:{port}/postgres"
        command = [_program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        server = Server(command, folder, lambda: psycopg.connect(url).close(), user)
        server.stop_signal = signal.SIGINT  # SIGTERM would wait for its clients to leave
        self._add("PostgreSQL", server)
        return url

    def _start_redis(self) -> str:
        folder, port = self._folder / "redis", _unused_port()
        folder.mkdir()
        url = f"redis://127.0.0.1:{port}"
        command = [_program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
        self._add("Redis", Server(command, folder, lambda: redis.from_url(url).ping()))
        return url


def _program(name: str) -> str:
    on_debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return shutil.which(name) or (str(on_debian[-1]) if on_debian else sys.exit(f"The fault run needs {name} on PATH"))


def _unused_port() -> int:
    """Below those that the system hands out, so that nothing else gets it while its server is down."""
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", random.randrange(20_000, 30_000))) as listener:
            return int(listener.getsockname()[1])
