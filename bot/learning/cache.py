"""The few models that a process keeps in memory, each caught up with the store before it is used."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import structlog
from sqlalchemy import bindparam, select

from bot.store import issues, versions
from bot.store.database import Database
from bot.store.tables import Repository, StoredModel
from models.matching.model import Model
from models.matching.storage import ModelFormatError
from models.policy import Policy
from models.training import build_index

# Built once, because every triage runs it.
_STATE = select(Repository.model_id, Repository.revision).filter_by(id=bindparam("id"))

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
            with self._database.engine.connect() as connection:
                model_id, revision = connection.execute(_STATE, {"id": repository_id}).one()
            if place.model is None or place.model_id != model_id:
                place.model = None  # the old one must go first, or both would be in memory
                place.model, place.revision = _load(self._database, repository_id, model_id, revision, policy)
                place.model_id, place.fitted_on = model_id, len(place.model)
            model = place.model
            model.reading = replace(
                model.reading, error_patterns=policy.error_patterns, noise_patterns=policy.noise_patterns
            )
            if revision > place.revision:
                _catch_up(self._database, model, repository_id, place.revision)
                place.revision = revision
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


def up_to_date_model(database: Database, repository: Repository, policy: Policy) -> Model:
    """A copy of the model in use, for the caller to keep."""
    model, revision = _load(database, repository.id, repository.model_id, repository.revision, policy)
    _catch_up(database, model, repository.id, revision)
    return model


def _load(
    database: Database, repository_id: int, model_id: int | None, revision: int, policy: Policy
) -> tuple[Model, int]:
    """The model, and the revision that it knows the repository up to."""
    with database.read() as session:
        stored = session.get(StoredModel, model_id) if model_id else None
    if stored:
        try:
            return versions.load(database, stored.id), stored.revision
        except ModelFormatError as error:
            log.warning("rebuilding the index from the stored issues", cause=str(error))
    return build_index(lambda: issues.history(database, repository_id), policy), revision


def _catch_up(database: Database, model: Model, repository_id: int, revision: int) -> None:
    with database.read() as session:
        changed = issues.changed_since(session, repository_id, revision)
    for numbers in issues.batches(changed):
        with database.read() as session:
            present = issues.threads(session, repository_id, numbers)
        for issue in present:
            model.update(issue)
        for number in set(numbers) - {issue.number for issue in present}:
            model.remove(number)
