"""Ways to drive seenit in tests: in this process through its webhook, or as real processes."""

import json
import os
import socket
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import requests
from sqlalchemy import update

from bot.clock import now
from bot.ingest.sync import locate, sync
from bot.service import Service
from bot.store import answers, jobs, repositories
from bot.store.tables import Account, Job
from bot.web.app import create_app
from bot.web.webhook import signature_of
from bot.work.runner import drain
from tests.fake_github.state import Event

SCHEDULE = Event("schedule", {"schedule": "0 3 * * *"})
SECRET = "a fictional webhook secret"
WATCHER_ERROR = "Error: starting watcher: watch /opt/site: ENOSPC: System limit for number of file watchers reached"
WATCHER_REPORT = ("Preview is dead", f"It ends with:\n\n```\n{WATCHER_ERROR}\n```")
UNRELATED_REPORT = ("Translate the manual into Welsh", "Our school would use it.")


def signed(event, guid=None, secret=SECRET):
    body = json.dumps(event.payload).encode()
    headers = {"X-GitHub-Event": event.name, "X-GitHub-Delivery": guid or str(uuid.uuid4())}
    return {
        "data": body,
        "headers": headers | {"X-Hub-Signature-256": signature_of(body, secret), "Content-Type": "application/json"},
    }


def number_of(event):
    return (event.payload.get("issue") or event.payload["discussion"])["number"]


def claim_next(database):
    with database.read() as session:
        due = jobs.due(session, "quick", 50)
    return next(filter(None, (jobs.claim(database, job.key) for job in due)), None)


class Bot:
    """The service in this process. The test decides when the queue is worked."""

    def __init__(self, settings):
        self.service = Service(settings)
        self.client = create_app(self.service).test_client()

    def sync(self, name="example/teapot"):
        sync(self.service.mirror(locate(self.service.database, self.service.github, name)))

    def deliver(self, event, guid=None):
        assert self.client.post("/webhook", **signed(event, guid)).status_code == 202

    def send(self, *events):
        """Delivers the events and does the work. Returns the number of the last one's issue."""
        for event in events:
            self.deliver(event)
        self.work()
        payload = events[-1].payload
        return (payload.get("issue") or payload.get("discussion") or {}).get("number")

    def work(self, lane="quick"):
        drain(self.service, lane)

    def skip_ahead(self):
        """As if every wait were over."""
        with self.service.database.write() as session:
            session.execute(update(Job).filter_by(state="pending").values(run_at=now(), held_until=None))
            session.execute(update(Account).values(paused_until=now()))
        self.work()

    def repository(self, name="example/teapot"):
        with self.service.database.read() as session:
            return repositories.by_name(session, name)

    def thread(self, number):
        return self.service.knowledge(self.repository()).thread(number)

    def answer(self, number):
        with self.service.database.read() as session:
            return answers.find(session, self.repository().id, number)

    def record(self):
        with self.service.database.read() as session:
            return answers.live_record(session, self.repository().id)

    def parked(self):
        with self.service.database.read() as session:
            return jobs.parked(session)


def clean_environment():
    """Nothing of the developer's own set-up reaches a test, and `seenit` is the one being tested."""
    foreign = ("SEENIT_", "GITHUB_", "GH_", "DATABASE_URL", "REDIS_URL", "PORT")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    return kept | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


class Process:
    """One line of the Procfile, or any other command, with its output in a file."""

    def __init__(self, line, environment, folder):
        self.port, self.log_file = free_port(), Path(folder, f"{uuid.uuid4().hex}.log")
        self.url = f"http://127.0.0.1:{self.port}"
        with self.log_file.open("w") as log:
            variables = clean_environment() | environment | {"PORT": str(self.port)}
            self.popen = subprocess.Popen(
                ["sh", "-c", f"exec {line}"], env=variables, stdout=log, stderr=log, cwd=folder
            )

    @property
    def log(self):
        return self.log_file.read_text()

    def until_listening(self):
        def is_up():
            assert self.popen.poll() is None, self.log
            with suppress(requests.ConnectionError):
                return requests.get(f"{self.url}/healthz", timeout=10).ok

        eventually(is_up)
        return self

    def post(self, event, guid=None):
        return requests.post(f"{self.url}/webhook", **signed(event, guid), timeout=20).status_code

    def kill(self):
        self.popen.kill()
        self.popen.wait()
