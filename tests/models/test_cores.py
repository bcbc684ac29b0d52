import io
import logging
import multiprocessing
import os
import signal
import sys
from multiprocessing.connection import Connection

import pytest

from models import ahead, cores
from models.evaluation.backtest import Replay, replay
from models.policy import DEFAULT_POLICY
from models.training import build_index
from tests.support import invented_tracker

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(cores, "FEWEST_ITEMS", 12)
    monkeypatch.setattr(cores, "CHUNK", 2)
    monkeypatch.setattr(cores, "LARGEST_COPIED", 2**40)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1})
    return cores.using_cores


def test_work_leaves_the_process_only_when_allowed_and_comes_back_in_order(two_cores):
    def run():
        return list(cores.spread(lambda item: (item, os.getpid()), range(20)))

    assert run() == [(item, os.getpid()) for item in range(20)]
    with two_cores():
        items, processes = zip(*run(), strict=True)
    assert items == tuple(range(20))
    assert os.getpid() not in processes


def test_a_large_process_is_not_copied(two_cores, monkeypatch):
    monkeypatch.setattr(cores, "LARGEST_COPIED", 20 * 2**20)
    with two_cores():
        assert set(cores.spread(lambda _: os.getpid(), range(20))) == {os.getpid()}


def test_a_failure_reaches_the_caller_and_leaves_no_process(two_cores):
    with two_cores(), pytest.raises(ZeroDivisionError):
        list(cores.spread(lambda item: 1 / (item - 15), range(20)))
    assert multiprocessing.active_children() == []


def test_what_ran_ahead_is_not_run_again(two_cores):
    reader = ahead.may_run_ahead(lambda _: os.getpid())
    read, unforeseen = [], []
    with two_cores():
        ahead.for_each(range(20), lambda n: (read.append(reader(n)), unforeseen.append(reader(n + 20))), ahead=reader)
    assert len(read) == 20
    assert os.getpid() not in read
    assert set(unforeseen) == {os.getpid()}


def test_two_cores_give_the_answers_of_one(two_cores):
    issues = invented_tracker(70)
    alone = [row.verdict_at for row in replay(issues)]
    with two_cores():
        assert [row.verdict_at for row in replay(issues)] == alone


def test_a_replay_ends_with_the_model_of_the_whole_tracker():
    issues = invented_tracker(30)
    threads, past = {issue.number: issue for issue in issues}, Replay(issues, DEFAULT_POLICY)
    assert len(list(past.answers(issues[-3].created_at))) == 3
    ended, fresh = past.present_model(), build_index(threads.values)
    assert {n: each.outcome for n, each in ended.entries.items()} == {
        n: each.outcome for n, each in fresh.entries.items()
    }
    assert sorted(ended.marks()) == sorted(fresh.marks())


@pytest.mark.parametrize("while_sending", [False, True])
def test_the_work_of_a_killed_process_is_done_here(two_cores, caplog, while_sending):
    parent, send = os.getpid(), Connection._send

    def die(connection=None, message=b""):
        if connection:
            send(connection, message[:-1])
        os.kill(os.getpid(), signal.SIGKILL)  # as when memory runs out

    def work(item):
        if item == 15 and os.getpid() != parent:
            if not while_sending:
                die()
            Connection._send = die
        return item

    with two_cores():
        assert list(cores.spread(work, range(20))) == list(range(20))
        assert not cores.would_spread(20)
    assert "one core" in caplog.text
    assert multiprocessing.active_children() == []


@pytest.mark.parametrize("forks", [0, 1])
def test_the_work_is_done_here_where_no_more_processes_may_start(two_cores, monkeypatch, forks):
    def refuse():
        raise BlockingIOError

    turns = iter([os.fork] * forks)
    monkeypatch.setattr(os, "fork", lambda: next(turns, refuse)())
    with two_cores():
        assert list(cores.spread(abs, range(20))) == list(range(20))
    assert multiprocessing.active_children() == []


def test_a_process_can_warn_although_a_thread_was_writing_when_it_started(two_cores, monkeypatch, capfd):
    parent = os.getpid()

    class Held(io.StringIO):
        def write(self, text):
            assert os.getpid() == parent, "a copy would wait for ever for the lock of the progress bar's thread"

    def work(item):
        logging.getLogger("patterns").warning("logged %d.", item)
        print(f"printed {item}.", file=sys.stderr)

    with monkeypatch.context() as patch, two_cores():
        patch.setattr(sys, "stderr", Held())
        patch.setattr(logging.root, "handlers", [logging.StreamHandler()])
        list(cores.spread(work, range(20)))
    said = capfd.readouterr().err
    assert "logged 19." in said
    assert "printed 19." in said
