"""How many of the hour's requests to GitHub one run of the Action may spend."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

HOURLY_LIMIT = 1000  # for all of the repository's workflows together
REQUESTS_FOR_AN_EVENT = 120
REQUESTS_FOR_A_SCHEDULED_RUN = 700
REQUESTS_KEPT_FOR_ANSWERING = 60


class SpentError(Exception):
    pass


class Budget:
    def __init__(self, left_this_hour: int | None, is_event: bool) -> None:
        spare = (HOURLY_LIMIT if left_this_hour is None else left_this_hour) - REQUESTS_KEPT_FOR_ANSWERING
        # One event never takes more than a third, so that the next ones find some left.
        self.left = min(REQUESTS_FOR_AN_EVENT, spare // 3) if is_event else min(REQUESTS_FOR_A_SCHEDULED_RUN, spare)

    def spend(self, *_: object) -> None:
        self.left -= 1
        if self.left <= 0:
            raise SpentError

    @contextmanager
    def share(self, parts: int) -> Iterator[None]:
        """The block ends when it has spent that part of what is left."""
        kept = self.left - self.left // parts
        self.left -= kept
        with suppress(SpentError):
            yield
        self.left += kept
