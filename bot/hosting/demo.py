"""The sample tracker, sent through the real webhook and worker in a folder that is thrown away."""

import json
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from flask import Flask
from pydantic import SecretStr

from bot.clock import now
from bot.ingest import threads
from bot.learning.retraining import train_and_store
from bot.service import Service
from bot.settings.environment import Settings
from bot.store import answers, issues, repositories
from bot.store.tables import Answer
from bot.web.app import create_app
from bot.web.webhook import signature_of
from bot.work.runner import drain
from training_data import sample
from training_data.github_json import parse_issue
from training_data.records import Issue


class Demo(NamedTuple):
    app: Flask
    password: str
    earlier: int
    answered: list[tuple[Issue, Answer]]
    release_day: list[tuple[Issue, Answer]]


@contextmanager
def run_demo() -> Iterator[Demo]:
    secret, password = secrets.token_hex(16), secrets.token_urlsafe(6)
    with tempfile.TemporaryDirectory(prefix="seenit-demo-") as home:
        # Built without the environment, so that the demo can reach no real database and hold no real token.
        settings = Settings.model_construct(
            home=Path(home), webhook_secret=SecretStr(secret), admin_password=SecretStr(password)
        )
        service = Service(settings)
        history = [parse_issue(data) for data in sample.history(now())]
        with service.database.write() as session:
            repository = repositories.ensure(session, sample.REPOSITORY)
            threads.save(session, repository, history)
        train_and_store(service.database, repository.id)
        app = create_app(service, wake=lambda: drain(service, "quick"))
        send = partial(_send, app, secret)
        new, burst = sample.new_issues(now()), sample.release_day(now())
        for data in (*new, *burst):
            send("issues", action="opened", issue=data | {"comment_data": []})
        for comment in burst[0].pop("comment_data"):
            send("issue_comment", action="created", issue=burst[0], comment=comment)
        with service.database.read() as session:
            given = {answer.number: answer for answer in answers.since(session, repository.id, history[0].created_at)}
            answered = [(issue, given[issue.number]) for issue in issues.threads(session, repository.id, list(given))]
        try:
            yield Demo(app, password, len(history), answered[: len(new)], answered[len(new) :])
        finally:
            service.database.engine.dispose()


def _send(app: Flask, secret: str, name: str, **event: object) -> None:
    body = json.dumps(event | {"repository": {"full_name": sample.REPOSITORY}}).encode()
    headers = {"X-GitHub-Event": name, "X-Hub-Signature-256": signature_of(body, secret)}
    app.test_client().post("/webhook", data=body, headers=headers, content_type="application/json")
