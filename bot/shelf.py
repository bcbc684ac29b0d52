"""The few models that a process keeps in memory, each caught up with the store before it is used."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import structlog

from bot.store import issues, versions
from bot.store.database import Database
from bot.store.tables import Repository, StoredModel
from models.matching.model import Model
from models.matching.storage import ModelFormatError
from models.policy import Policy
from models.training import build_index

log = structlog.get_logger(__name__)


@dataclass
class _Place:
    lock: threading.Lock = field(default_factory=threading.Lock)
    model: Model | None = None
    model_id: int | None = None
    revision: int = 0
    fitted_on: int = 0  # how many issues its term weights were learned from


class Shelf:
    def __init__(self, database: Database, capacity: int) -> None:
        self._database, self._capacity = database, capacity
        self._places: OrderedDict[int, _Place] = OrderedDict()
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._places)

    @contextmanager
    def model(self, repository_id: int, policy: Policy) -> Iterator[Model]:
        """The repository's model, for this thread alone until the block ends."""
        place = self._place(repository_id)
        with place.lock:
            with self._database.read() as session:
                repository = session.get_one(Repository, repository_id)
            if place.model is None or place.model_id != repository.model_id:
                place.model = None  # the old one must go first, or both would be in memory
                place.model, place.revision = self._load(repository, policy)
                place.model_id, place.fitted_on = repository.model_id, len(place.model)
            model = place.model
            model.reading = replace(
                model.reading, error_patterns=policy.error_patterns, noise_patterns=policy.noise_patterns
            )
            if repository.revision > place.revision:
                self._catch_up(model, repository_id, place.revision)
                place.revision = repository.revision
            if len(model) > 2 * place.fitted_on:  # as during a first sync
                model.fit_term_weights(model.entries.keys())
                place.fitted_on = len(model)
            yield model

    def _place(self, repository_id: int) -> _Place:
        with self._lock:
            place = self._places.setdefault(repository_id, _Place())
            self._places.move_to_end(repository_id)
            while len(self._places) > self._capacity:
                self._places.popitem(last=False)
            return place

    def _load(self, repository: Repository, policy: Policy) -> tuple[Model, int]:
        with self._database.read() as session:
            stored = session.get(StoredModel, repository.model_id) if repository.model_id else None
        if stored:
            try:
                return versions.load(self._database, stored.id), stored.revision
            except ModelFormatError as error:
                log.warning("rebuilding the index from the stored issues", cause=str(error))
        return build_index(lambda: issues.history(self._database, repository.id), policy), repository.revision

    def _catch_up(self, model: Model, repository_id: int, revision: int) -> None:
        with self._database.read() as session:
            changed = issues.changed_since(session, repository_id, revision)
        for numbers in issues.batches(changed):
            with self._database.read() as session:
                present = issues.threads(session, repository_id, numbers)
            for issue in present:
                model.update(issue)
            for number in set(numbers) - {issue.number for issue in present}:
                model.remove(number)
