"""Lets other cores read posts ahead of the code that needs the results, which stays as it is.

A function marked `may_run_ahead` must depend on its arguments alone, and they must be hashable.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial, wraps
from itertools import islice
from typing import Any, TypeVar, TypeVarTuple

from models.cores import spread, would_spread

T = TypeVar("T")
R = TypeVar("R")
Arguments = TypeVarTuple("Arguments")
Results = dict[int, Any]  # by a hash of the call, so that no post's text is kept a second time

BATCH = 1500  # items in memory at once

_known = ContextVar[tuple[Results, ...]]("known", default=())
_is_recording = ContextVar("is_recording", default=False)


def may_run_ahead(function: Callable[[*Arguments], R]) -> Callable[[*Arguments], R]:
    @wraps(function)
    def known_or_run(*arguments: *Arguments) -> R:
        if not (known := _known.get()):
            return function(*arguments)
        call = hash((function, arguments))
        result: R
        if holder := next((each for each in known if call in each), None):
            result = holder[call]
        else:
            result = function(*arguments)
            if _is_recording.get():
                known[0][call] = result
        return result

    return known_or_run


def run_ahead(work: Callable[[T], object], items: Sequence[T]) -> Iterator[Results]:
    """For each item, what the marked functions gave while `work` ran on it."""
    return spread(partial(_recorded, work), items)


def merged(results: Iterable[Results]) -> Results:
    return {call: result for each in results for call, result in each.items()}


@contextmanager
def knowing(results: Results) -> Iterator[None]:
    """Until the block ends, those calls are not made again."""
    before = _known.get()
    _known.set((results, *before))
    try:
        yield
    finally:
        _known.set(before)


def for_each(items: Iterable[T], do: Callable[[T], object], *, ahead: Callable[[T], object]) -> None:
    """Calls `do` on each item in this process, while other cores call `ahead` on those to come."""
    rest = iter(items)
    while batch := list(islice(rest, BATCH if would_spread(BATCH) else 1)):
        results = run_ahead(ahead, batch) if would_spread(len(batch)) else ({} for _ in batch)
        for its_results, item in zip(results, batch, strict=True):
            with knowing(its_results):
                do(item)


def _recorded(work: Callable[[T], object], item: T) -> Results:
    results: Results = {}
    token = _is_recording.set(True)
    try:
        with knowing(results):
            work(item)
    finally:
        _is_recording.reset(token)
    return results
