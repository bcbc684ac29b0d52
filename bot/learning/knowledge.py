"""What seenit knows about one repository, and the questions that the rest of the bot puts to it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from bot.learning.cache import ModelCache
from bot.store import corrections, issues, rulings, sibling_corrections, siblings
from bot.store.database import Database
from bot.store.tables import Repository
from models.matching.model import Model
from models.policy import Corrections, Policy, Rulings
from models.problems.backlog.rows import Backlog, Pair, Row
from models.problems.backlog.twins import Twin, Twins
from models.problems.problem import Problems
from models.problems.recurring import MarkElsewhere, RecurringError, Selection, recurring_errors
from models.request import CHECK, Request
from models.siblings import MOST_THREADS_READ, Tracker, originals_in
from models.triage import triage
from models.verdict import Verdict, Workaround
from training_data.records import Issue
from training_data.sibling_links import Reference


@dataclass(frozen=True, slots=True)
class Knowledge:
    database: Database
    models: ModelCache
    repository: Repository
    visitors_policy: Policy | None = None  # when it is searched for another repository

    def thread(self, number: int) -> Issue | None:
        return issues.thread(self.database, self.repository.id, number)

    def corrections(self) -> Corrections:
        with self.database.engine.connect() as connection:
            return corrections.load(connection, self.repository.id)

    def rulings(self) -> Rulings:
        with self.database.engine.connect() as connection:
            return rulings.load(connection, self.repository.id)

    def policy(self) -> Policy:
        policy = self.repository.config.policy
        return replace(policy, threshold_shift=self.rulings().threshold_shift(policy.eagerness))

    def triage(self, issue: Issue, request: Request = CHECK) -> Verdict:
        corrected, policy = self.corrections(), self.visitors_policy or self.policy()
        with self._model() as model:
            return triage(issue, model, cache(self.thread), policy, corrected, request)

    def as_tracker(self, other_names: frozenset[str] = frozenset()) -> Tracker:
        said = self.database.query(sibling_corrections.load, self.repository.id)
        return Tracker(self.repository.name, self.triage, self.thread, said, other_names)

    def workarounds(self, issue: Issue) -> list[Workaround]:
        """From its own thread."""
        with self.problems() as problems:
            return problems.pool([issue])

    def marks(self) -> list[tuple[int, int]]:
        """(duplicate, original)"""
        corrected = self.corrections()
        with self._model() as model:
            return model.marks(corrected)

    def group_of(self, number: int) -> tuple[int, ...]:
        """The reports of its problem."""
        return self.reports_with([number]) or (number,)

    def reports_with(self, numbers: Iterable[int]) -> tuple[int, ...]:
        """The reports of every problem that holds one of these issues."""
        with self.problems() as problems:
            return tuple(entry.number for reports in problems.holding(numbers) for entry in reports)

    def recurring_errors(self, selection: Selection, limit: int | None = None) -> list[RecurringError]:
        corrected = self.corrections()
        with self._model() as model:
            found = list(islice(recurring_errors(model, self.thread, corrected, selection), limit))
        original_of = self._originals_elsewhere()

        def first_mark(problem: RecurringError) -> MarkElsewhere | None:
            reports = (problem.lead.entry, *problem.issues[:MOST_THREADS_READ])
            return next((MarkElsewhere(each, found) for each in reports if (found := original_of(each.number))), None)

        return [replace(problem, marked_elsewhere=first_mark(problem)) for problem in found]

    def yet_to_compare(self) -> list[int]:
        """The open issues that the backlog would lack."""
        with self._twins() as twins:
            return twins.waiting()

    def compare(self, number: int) -> None:
        """One at a time, so that a new issue's triage never waits long for the model."""
        with self._twins() as twins:
            twins.compare(number)

    def backlog(self, opinions: Mapping[Pair, bool]) -> list[Row]:
        """Of the issues that have been compared, and that no mark has sent to a sibling."""
        corrected, original_of = self.corrections(), self._originals_elsewhere()
        with self._model() as model:
            threads = cache(self.thread)
            found = Twins(model, threads, corrected).found()
            twins = [twin for twin in found if not (original_of(twin.number) or original_of(twin.other))]
            return Backlog(model, threads, self.repository.config.policy, corrected, opinions).rows(twins)

    def twin(self, number: int, other: int) -> Twin | None:
        """What the backlog has for one pair now, whatever has been said of it."""
        with self._twins() as twins:
            return twins.between(number, other)

    def _originals_elsewhere(self) -> Callable[[int], Reference | None]:
        """Gives the sibling's issue that one here is marked to repeat, on more than its reporter's word."""
        home, searched = self.as_tracker(), self.database.query(siblings.searched_by, self.repository)
        others = [replace(self, repository=each.repository).as_tracker(each.names) for each in searched]

        @cache
        def original_of(number: int) -> Reference | None:
            if not (others and (issue := self.thread(number))):
                return None
            marks = ((other, *mark) for other in others for mark in originals_in(other, home, issue).items())
            counted = (Reference(other.name.lower(), original) for other, original, is_own in marks if not is_own)
            return next(counted, None)

        return original_of

    @contextmanager
    def _twins(self) -> Iterator[Twins]:
        corrected = self.corrections()
        with self._model() as model:
            yield Twins(model, self.thread, corrected)

    @contextmanager
    def problems(self) -> Iterator[Problems]:
        """The model is locked until the block ends, so nothing slow belongs in it."""
        corrected = self.corrections()
        with self._model() as model:
            yield Problems(model, cache(self.thread), corrected)

    def _model(self) -> AbstractContextManager[Model]:
        return self.models.model(self.repository.id, self.repository.config.policy)
