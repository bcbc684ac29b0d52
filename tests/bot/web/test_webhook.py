import json
from datetime import timedelta
from urllib.parse import urlencode

import pytest
from sqlalchemy import select, text, update

from bot.clock import now
from bot.store.tables import Job
from bot.web.webhook import MAX_BODY_BYTES, signature_of
from tests.fake_github.state import Event
from tests.harness import SECRET, WATCHER_REPORT, number_of, signed


def post(bot, body, name="issues", content_type="application/json"):
    headers = {"X-GitHub-Event": name, "X-Hub-Signature-256": signature_of(body, SECRET)}
    return bot.client.post("/webhook", data=body, headers=headers, content_type=content_type)


def test_it_answers_before_any_triage(bot, repo, github):
    before = len(github.log)
    bot.deliver(repo.open(*WATCHER_REPORT))
    assert len(github.log) == before


def test_a_large_form_body(bot, repo):
    event = repo.open(*WATCHER_REPORT)
    form = urlencode({"payload": json.dumps(event.payload | {"padding": "x" * 3_000_000})}).encode()
    assert post(bot, form, content_type="application/x-www-form-urlencoded").status_code == 202
    bot.work()
    assert repo.answer(number_of(event))


@pytest.mark.parametrize("signature", ["", "sha256=00", "sha256=é", signature_of(b"{}", "another secret")])
def test_a_bad_signature(bot, signature):
    headers = {"X-GitHub-Event": "ping", "X-Hub-Signature-256": signature}
    assert bot.client.post("/webhook", data=b"{}", headers=headers).status_code == 401


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[]",
        b"\xff",
        b"{}",
        b'{"issue": 1}',
        b'{"issue": {"number": "x"}, "repository": {"full_name": "a/b"}}',
        pytest.param(b"[" * 100_000, id="deep"),
    ],
)
def test_a_malformed_body(bot, body):
    response = post(bot, body)
    assert response.status_code == 400
    assert "not a GitHub event" in response.json["error"]


def test_a_body_over_the_limit(bot):
    assert post(bot, b" " * (MAX_BODY_BYTES + 1)).status_code == 413


def test_odd_but_valid_events_are_handled(bot, repo):
    strange = repo.open("NUL \0 and half a pair \ud83d", None, user=None)
    bot.send(Event("ping", {"zen": "Hello"}), Event("star", {}), repo.edit(3, "some_new_action"), strange)
    with bot.service.database.read() as session:
        assert set(session.scalars(select(Job.state).filter_by(lane="quick"))) == {"done"}
    assert bot.thread(number_of(strange)).author == "ghost"


def test_a_delivery_that_cannot_be_stored_gets_503(bot, repo):
    with bot.service.database.write() as session:
        session.execute(text("ALTER TABLE jobs RENAME TO away"))
    assert bot.client.post("/webhook", **signed(repo.open(*WATCHER_REPORT))).status_code == 503
    assert (bot.client.get("/healthz").status_code, bot.client.get("/readyz").status_code) == (200, 503)


def test_readiness_sees_a_stuck_queue(bot, repo):
    bot.deliver(repo.open(*WATCHER_REPORT))
    assert bot.client.get("/readyz").status_code == 200
    with bot.service.database.write() as session:
        session.execute(update(Job).values(run_at=now() - timedelta(minutes=10)))
    assert bot.client.get("/readyz").json == {"status": "the queue is stuck"}


def test_metrics_need_their_token(bot, make_bot, repo):
    bot.send(repo.open(*WATCHER_REPORT))
    assert bot.client.get("/metrics", headers={"Authorization": "Bearer None"}).status_code == 401
    client = make_bot(SEENIT_METRICS_TOKEN="sesame").client
    assert client.get("/metrics").status_code == 401
    metrics = client.get("/metrics", headers={"Authorization": "Bearer sesame"}).text
    assert 'seenit_comments_posted{repository="example/teapot"} 1.0' in metrics
