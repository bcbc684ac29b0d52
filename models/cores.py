"""Spreads long jobs over two cores, for a command that someone is waiting on."""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from contextvars import ContextVar
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

PROCESSES = 2  # each costs memory
FEWEST_ITEMS = 200  # for starting them to pay
CHUNK = 16
LARGEST_COPIED = 300 * 2**20  # bytes. With two copies of a larger process, a command would take over 512 MB

log = logging.getLogger(__name__)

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
    return _is_allowed.get() and count >= FEWEST_ITEMS and _resident_bytes() <= LARGEST_COPIED


def _resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def spread(work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """`map`, in forked copies of this process. Each gets its items in order. `work` must not use a connection.

    If a copy cannot start or is killed, as when memory is short, this process does the rest.
    """
    done = 0
    if would_spread(len(items)):
        try:
            for result in _in_copies(lambda at: work(items[at]), len(items)):
                done += 1
                yield result
        except (BrokenProcessPool, NotImplementedError, OSError) as error:
            log.warning("Carrying on with one core, since another process failed: %s", error)
            _is_allowed.set(False)
    yield from map(work, items[done:])


def _in_copies(work_on: Callable[[int], R], count: int) -> Iterator[R]:
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(PROCESSES, multiprocessing.get_context("fork"), _start, (work_on,))
    gc.freeze()  # or each copy's collector would write to every object, and the memory would no longer be shared
    try:
        results = pool.map(_do, range(count), chunksize=CHUNK)
        # The pool waits for ever for the rest of a killed copy's result, unless nobody is left who could write it.
        pool._result_queue._writer.close()  # type: ignore[attr-defined]
        copies = set(multiprocessing.active_children()) - others
        threading.Thread(target=_end_together, args=(copies,), daemon=True).start()
        yield from results
    finally:
        pool.shutdown(cancel_futures=True)
        gc.unfreeze()
        for copy in set(multiprocessing.active_children()) - others:  # a pool that started only in part leaves them
            copy.kill()
            copy.join()


def _end_together(copies: set[BaseProcess]) -> None:
    if len(copies) == PROCESSES:
        wait([copy.sentinel for copy in copies])
    for copy in copies:
        copy.kill()


def _start(work_on: Callable[[int], Any]) -> None:
    global _work_on
    _work_on = work_on
    _is_allowed.set(False)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears it, and ends the pool
    _reopen_stderr()
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _reopen_stderr() -> None:
    """If a progress bar's thread was writing at the fork, the stream's lock is never released in this copy."""
    sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    for handler in logging.root.handlers:
        if type(handler) is logging.StreamHandler:
            handler.stream = sys.stderr  # `setStream` would flush the old one


def _do(place: int) -> Any:
    return _work_on(place)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)
