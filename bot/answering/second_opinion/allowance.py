"""How many requests may be made, and the record of how they went."""

from dataclasses import dataclass
from typing import Protocol

from bot.store import opinions
from bot.store.database import Database


class Allowance(Protocol):
    def take(self) -> str | None:
        """Counts one request, or says why there may be no more."""

    def note(self, trouble: str | None) -> None:
        """Why a question got no answer, or None if it got one."""


@dataclass(frozen=True, slots=True)
class Daily:
    """Shared by all the processes and repositories of a service."""

    database: Database
    most: int

    def take(self) -> str | None:
        is_allowed = self.database.commit(opinions.count_request, self.most)
        return None if is_allowed else f"the day's cap of {self.most:,} requests is reached (see SEENIT_REVIEWER_CAP)"

    def note(self, trouble: str | None) -> None:
        self.database.commit(opinions.note_outcome, trouble)


@dataclass(slots=True)
class ForOneRun:
    most: int
    requests: int = 0
    trouble: str | None = None

    def take(self) -> str | None:
        if self.requests >= self.most:
            return f"this run's cap of {self.most:,} requests is reached"
        self.requests += 1
        return None

    def note(self, trouble: str | None) -> None:
        self.trouble = trouble or self.trouble

    @property
    def warning(self) -> str | None:
        return self.trouble and f"The second opinion was not always had: {self.trouble}. The ordinary gate decided."
