"""Gets an answer to a question from the cache or the server, within the cap, or says why there is none."""

import hashlib
import time
from dataclasses import dataclass

import structlog

from bot.answering.second_opinion.allowance import Allowance
from bot.answering.second_opinion.question import INSTRUCTIONS
from bot.answering.second_opinion.server import NoAnswerError, NonsenseError, RefusedError, Server
from bot.settings.environment import Settings
from bot.store import opinions
from bot.store.database import Database

# A server that keeps failing is left alone for a while, so that a burst of issues does not queue up behind it.
FAILURES_BEFORE_A_REST, REST_SECONDS = 3, 60

log = structlog.get_logger(__name__)


@dataclass(frozen=True, slots=True)
class Question:
    repository_id: int | None  # None for an export
    number: int
    other: int
    text: str


class _OverTheCapError(NoAnswerError):
    pass


class Reviewer:
    def __init__(self, settings: Settings, database: Database, allowance: Allowance) -> None:
        self.server, self.seconds = Server(settings), settings.reviewer_timeout
        self._database, self._allowance = database, allowance
        self._is_plain = False
        self._failures, self._rests_until, self._last_failure = 0, 0.0, ""

    def remembered(self, question: Question) -> bool | None:
        return self._database.query(opinions.find, self._digest(question))

    def ask(self, question: Question, seconds: float) -> bool:
        """Never call this with a model locked or a transaction open."""
        if time.monotonic() < self._rests_until:
            self._allowance.note(self._last_failure)
            raise NoAnswerError(self._last_failure)
        try:
            same = self.request(question.text, seconds)
        except NoAnswerError as error:
            log.info("no second opinion", issue=question.number, cause=str(error))
            self._allowance.note(str(error))
            if not isinstance(error, NonsenseError | RefusedError | _OverTheCapError):
                self._count_failure(str(error))
            raise
        self._failures = 0
        pair = question.number, question.other
        self._database.commit(opinions.record, self._digest(question), question.repository_id, *pair, same)
        self._allowance.note(None)
        return same

    def request(self, text: str, seconds: float) -> bool:
        """Past the cache. A server that refuses the options is asked once more, and from then on, without them."""
        deadline = time.monotonic() + seconds
        try:
            return self._counted_request(text, deadline, plainly=self._is_plain)
        except RefusedError:
            if self._is_plain:
                raise
        same = self._counted_request(text, deadline, plainly=True)
        self._is_plain = True
        return same

    def _counted_request(self, text: str, deadline: float, *, plainly: bool) -> bool:
        if refusal := self._allowance.take():
            raise _OverTheCapError(refusal)
        return self.server.ask(text, max(deadline - time.monotonic(), 0.01), plainly=plainly)

    def _count_failure(self, cause: str) -> None:
        self._failures, self._last_failure = self._failures + 1, cause
        if self._failures >= FAILURES_BEFORE_A_REST:
            self._rests_until = time.monotonic() + REST_SECONDS

    def _digest(self, question: Question) -> str:
        asked = question.repository_id, self.server.host, self.server.model, INSTRUCTIONS, question.text
        return hashlib.sha256(ascii(asked).encode()).hexdigest()


class Consultation:
    """The questions about one issue. They share one time limit, and none is put twice, so its drafts all agree."""

    def __init__(self, reviewer: Reviewer) -> None:
        self._reviewer, self._seconds_left = reviewer, reviewer.seconds
        self._answers: dict[Question, bool | None] = {}
        self.trouble: str | None = None

    @property
    def is_over(self) -> bool:
        return self._seconds_left <= 0

    def answer(self, question: Question, *, may_ask: bool = True) -> bool | None:
        if question in self._answers:
            return self._answers[question]
        same = self._reviewer.remembered(question)
        if same is None and may_ask and self._seconds_left > 0:
            same = self._answers[question] = self._ask(question)
        return same

    def _ask(self, question: Question) -> bool | None:
        started = time.monotonic()
        try:
            return self._reviewer.ask(question, self._seconds_left)
        except NoAnswerError as error:
            self.trouble = str(error)
            if not isinstance(error, NonsenseError):
                self._seconds_left = 0
            return None
        finally:
            self._seconds_left -= time.monotonic() - started
