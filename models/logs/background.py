"""The errors that are in many of a repository's logs and are not what those logs were attached for."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from models.logs.failures import Failure

FEWEST_REPORTS = 3
FEWEST_RIVALS, LEAST_SHARE_WITH_A_RIVAL = 3, 0.4
COMMON_SHARE = 0.25
LONGER_THAN_A_BURST = 6  # different weeks


class Seen(NamedTuple):
    """What is compared of a `failures.Failure`."""

    key: int
    standing: int
    is_fatal: bool
    is_last: bool


class Logged(NamedTuple):
    number: int  # of its issue
    at: datetime
    errors: Sequence[Seen]  # likeliest first


def seen_of(failure: Failure) -> Seen:
    key = zlib.crc32(failure.signature.encode(errors="replace"))
    return Seen(key, failure.standing, failure.is_fatal, failure.is_last)


def learn_background(logs: Sequence[Logged]) -> set[int]:
    """Their keys. A crash that many report is common too, but it ends their logs, and nothing rarer there rivals it."""
    holders: defaultdict[int, dict[int, tuple[Logged, Seen]]] = defaultdict(dict)
    for log in logs:
        for error in log.errors:
            holders[error.key][log.number] = log, error
    reports = {key: len(found) for key, found in holders.items()}
    all_reports, all_days = len({log.number for log in logs}), len({log.at.date() for log in logs})

    def is_routine(found: list[tuple[Logged, Seen]]) -> bool:
        days = {log.at.date() for log, _ in found}
        is_common = len(found) >= COMMON_SHARE * all_reports and len(days) >= COMMON_SHARE * all_days
        is_survived = sum(error.is_last for _, error in found) <= len(found) / 2
        is_lasting = len({day.isocalendar()[:2] for day in days}) >= LONGER_THAN_A_BURST
        is_fatal = any(error.is_fatal for _, error in found)
        signs = (is_survived, is_lasting)
        return is_common and (all(signs) if is_fatal else any(signs))

    def is_beside_other_failures(found: list[tuple[Logged, Seen]]) -> bool:
        rivals = Counter(_rival(log, error, reports) for log, error in found)
        del rivals[None]
        return len(rivals) >= FEWEST_RIVALS and rivals.total() >= LEAST_SHARE_WITH_A_RIVAL * len(found)

    # With too few to compare, only what a program kept surviving is known to be harmless.
    if all_reports < FEWEST_REPORTS:
        return {key for key, found in holders.items() if all(error.standing < 0 for _, error in found.values())}
    shared = ((key, list(found.values())) for key, found in holders.items() if len(found) >= FEWEST_REPORTS)
    return {key for key, found in shared if is_routine(found) or is_beside_other_failures(found)}


def choose(errors: Sequence[Seen], background: set[int]) -> int | None:
    """The place of the log's failure among its errors."""
    return next((place for place, error in enumerate(errors) if error.key not in background), None)


def _rival(log: Logged, error: Seen, reports: dict[int, int]) -> int | None:
    """A rarer error in the same log that looks as much like its failure."""
    rarer = (each for each in log.errors if reports[each.key] < reports[error.key])
    return next((each.key for each in rarer if each.standing >= error.standing), None)
