"""The lines that, in one repository's logs, stand above many different causes and so say nothing themselves."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

from models.errors.identity import Error

FEWEST_CAUSES = 4
# A real cause is often pasted alone, or above the same consequence. A heading seldom is.
LEAST_SHARE_WITH_A_CAUSE, MOST_SHARE_OF_ONE_CAUSE = 0.75, 0.4


def learn_headings(reports: Iterable[Sequence[Error]]) -> frozenset[str]:
    """Their roots, from each report's errors."""
    below: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for errors in reports:
        causes = dict.fromkeys((error.root for error in errors), "") | {error.under: error.root for error in errors}
        for root, cause in causes.items():
            below[root][cause] += 1
    return frozenset(root for root, causes in below.items() if root and _is_heading(causes))


def with_headings_last(errors: Sequence[Error], headings: Container[str]) -> list[Error]:
    """They stay, so that they can be learned again, but identify nothing."""
    demoted = [replace(each, weight=0, names=(), frames=()) for each in errors if each.root in headings]
    return [*(each for each in errors if each.root not in headings), *demoted]


def _is_heading(below: Counter[str]) -> bool:
    counts = [count for cause, count in below.items() if cause]
    return (
        len(counts) >= FEWEST_CAUSES
        and sum(counts) >= LEAST_SHARE_WITH_A_CAUSE * below.total()
        and max(counts) <= MOST_SHARE_OF_ONE_CAUSE * sum(counts)
    )
