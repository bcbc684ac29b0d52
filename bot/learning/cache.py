"""The models that a process keeps in memory, each caught up with the store before it is used."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import structlog

from bot.store import issues, repositories, versions
from bot.store.database import Database
from bot.store.tables import Repository
from models.matching.model import Model
from models.matching.storage import ModelFormatError
from models.policy import Policy
from models.training import build_index

log = structlog.get_logger(__name__)

FEWEST_KEPT = 3
MOST_BYTES = 160 * 2**20  # of all together, for more than those to be kept


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    model: Model | None = None
    model_id: int | None = None
    revision: int = 0
    fitted_on: int = 0  # how many issues its term weights were learned from
    size: int = 0  # in bytes


class ModelCache:
    def __init__(self, database: Database, capacity: int | None) -> None:
        """With no `capacity`, it keeps as many as fit in `MOST_BYTES`."""
        self._database, self._capacity = database, capacity
        self._slots: OrderedDict[int, _Slot] = OrderedDict()
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._slots)

    @contextmanager
    def model(self, repository_id: int, policy: Policy) -> Iterator[Model]:
        """The repository's model, for this thread alone until the block ends."""
        slot = self._slot(repository_id)
        with slot.lock:
            model_id, revision = repositories.model_and_revision(self._database, repository_id)
            if slot.model is None or slot.model_id != model_id:
                slot.model = None  # the old one must go first, or both would be in memory
                slot.model, slot.revision = _load(self._database, repository_id, model_id, revision, policy)
                slot.model_id, slot.fitted_on = model_id, len(slot.model)
            model, errors, noise = slot.model, policy.error_patterns, policy.noise_patterns
            model.reading = replace(model.reading, error_patterns=errors, noise_patterns=noise)
            if revision > slot.revision:
                _catch_up(self._database, model, repository_id, slot.revision)
                slot.revision = revision
            if len(model) > 2 * slot.fitted_on:  # as during a first sync
                model.fit_term_weights(model.entries.keys())
                slot.fitted_on = len(model)
            slot.size = model.estimated_bytes
            with self._lock:
                self._make_room()
            yield model

    def _slot(self, repository_id: int) -> _Slot:
        with self._lock:
            slot = self._slots.setdefault(repository_id, _Slot())
            self._slots.move_to_end(repository_id)
            self._make_room()
            return slot

    def _make_room(self) -> None:
        while self._is_too_full():
            self._slots.popitem(last=False)

    def _is_too_full(self) -> bool:
        if self._capacity:
            return len(self) > self._capacity
        return len(self) > FEWEST_KEPT and sum(slot.size for slot in self._slots.values()) > MOST_BYTES


def up_to_date_model(database: Database, repository: Repository, policy: Policy) -> Model:
    """A copy of the model in use, for the caller to keep."""
    model, revision = _load(database, repository.id, repository.model_id, repository.revision, policy)
    _catch_up(database, model, repository.id, revision)
    return model


def _load(
    database: Database, repository_id: int, model_id: int | None, revision: int, policy: Policy
) -> tuple[Model, int]:
    """The model, and the revision that it knows the repository up to."""
    if stored := database.query(versions.find, model_id):
        try:
            return versions.load(database, stored.id), stored.revision
        except ModelFormatError as error:
            log.warning("rebuilding the index from the stored issues", cause=str(error))
    model = build_index(lambda: issues.history(database, repository_id), policy)
    if stored:
        versions.replace_unreadable(database, stored, model, revision)
    return model, revision


def _catch_up(database: Database, model: Model, repository_id: int, revision: int) -> None:
    changed = database.query(issues.changed_since, repository_id, revision)
    for numbers in issues.batches(changed):
        present = [each for each in database.query(issues.threads, repository_id, numbers) if each.is_candidate]
        for issue in present:
            model.update(issue)
        for number in set(numbers) - {issue.number for issue in present}:
            model.remove(number)
