"""Spreads long jobs over two cores, for a command that someone is waiting on."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from multiprocessing.connection import wait
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

PROCESSES = 2  # each costs memory
FEWEST_ITEMS = 200  # for starting them to pay
CHUNK = 16

_is_allowed = ContextVar("is_allowed", default=False)
_work_on: Callable[[int], Any]


@contextmanager
def using_cores() -> Iterator[None]:
    """Only Linux forks safely, and a service, whose threads hold locks, must not fork at all."""
    token = _is_allowed.set(sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1)
    try:
        yield
    finally:
        _is_allowed.reset(token)


def would_spread(count: int) -> bool:
    return _is_allowed.get() and count >= FEWEST_ITEMS


def spread(work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """`map`, in forked copies of this process. Each gets its items in order. `work` must not use a connection."""
    if not would_spread(len(items)):
        yield from map(work, items)
        return
    gc.freeze()  # or each copy's collector would write to every object, and the memory would no longer be shared
    pool = ProcessPoolExecutor(PROCESSES, multiprocessing.get_context("fork"), _start, (lambda at: work(items[at]),))
    try:
        yield from pool.map(_do, range(len(items)), chunksize=CHUNK)
    finally:
        pool.shutdown(cancel_futures=True)
        gc.unfreeze()


def _start(work_on: Callable[[int], Any]) -> None:
    global _work_on
    _work_on = work_on
    _is_allowed.set(False)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears it, and ends the pool
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _do(place: int) -> Any:
    return _work_on(place)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)
