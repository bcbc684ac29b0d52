"""No later run takes up an event, so the Action waits out GitHub's short outages itself."""

import time
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from bot.github.errors import GitHubError, RateLimited, Unavailable

PAUSES = (1, 2, 4, 8)  # in seconds, before each further try of a step
MOST_PAUSES = 12  # in one run

P = ParamSpec("P")
T = TypeVar("T")


class Patience:
    """Every step that it is given must be safe to repeat."""

    def __init__(self) -> None:
        self.failures: list[str] = []  # of the steps that the run went on without
        self._pauses_left = MOST_PAUSES

    def apart(self, pauses: int) -> "Patience":
        """For steps that must not use up the others' pauses. Their failures are noted here too."""
        other = Patience()
        other.failures, other._pauses_left = self.failures, pauses
        return other

    def insist(self, step: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        for pause in PAUSES:
            try:
                return step(*args, **kwargs)
            except Unavailable:
                if not self._pauses_left:
                    raise
                self._pauses_left -= 1
                time.sleep(pause)
        return step(*args, **kwargs)

    def attempt(self, step: Callable[P, object], *args: P.args, **kwargs: P.kwargs) -> None:
        """For a step that the run can do without."""
        try:
            self.insist(step, *args, **kwargs)
        except RateLimited:
            pass  # a large tracker is expected to take several runs
        except GitHubError as error:
            self.failures.append(str(error))
