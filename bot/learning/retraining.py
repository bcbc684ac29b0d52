"""Trains a repository's next model. As a program, it is the child process that a worker starts for that."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable

from bot.learning.cache import up_to_date_model
from bot.service import Service
from bot.settings.environment import load_settings
from bot.store import issues, repositories, versions
from bot.store.tables import Repository, StoredModel, now
from models.training import Figures, Retrained, build_index, retrain
from training_data.records import Issue

Watch = Callable[[Iterable[Issue]], Iterable[Issue]]


class RetrainError(Exception):
    pass


def train_and_store(service: Service, repository: Repository, watch: Watch = iter) -> StoredModel:
    """`watch` sees each pass over the issues, to show progress."""
    repository = service.repository(repository.id) or repository
    policy = service.config(repository).policy
    current = up_to_date_model(service.database, repository, policy) if repository.model_id else None

    def history() -> Iterable[Issue]:
        return watch(issues.history(service.database, repository.id))

    result = retrain(history, service.threads(repository), current, policy, service.corrections(repository))
    stored = versions.store(service.database, repository, repository.revision, result)
    with service.database.write() as session:
        repositories.change(session, repository, trained_at=now())
    return stored


def index_if_needed(service: Service, repository: Repository, watch: Watch = iter) -> None:
    """After an import or a sync, stores a model for later commands, unless the one in use is nearly current."""
    repository = service.repository(repository.id) or repository
    with service.database.read() as session:
        in_use = session.get(StoredModel, repository.model_id) if repository.model_id else None
        changed = len(issues.changed_since(session, repository.id, in_use.revision if in_use else -1))
    if in_use is None or changed > in_use.figures["issues"] // 2:
        policy = service.config(repository).policy
        model = build_index(lambda: watch(issues.history(service.database, repository.id)), policy)
        figures = Figures(len(model), len(set(model.marks())), adapted=False)
        versions.store(
            service.database,
            repository,
            repository.revision,
            Retrained(model, figures, True, "the issues were indexed"),
        )


def describe(stored: StoredModel) -> str:
    fate = "is now in use" if stored.state == "kept" else "was refused"
    return f"Model {stored.version}, trained on {stored.figures['issues']:,} issues, {fate}: {stored.reason}."


def train_in_child(service: Service, repository: Repository) -> str:
    """A process of its own gives its memory back, and leaves the interpreter free for triage."""
    command = [sys.executable, "-P", "-m", __name__, str(repository.id)]
    environment = os.environ | {"SEENIT_HOME": str(service.settings.home)}
    if service.settings.database_url:
        environment["DATABASE_URL"] = service.settings.database_url.get_secret_value()
    lifeline, held_open = os.pipe()
    try:
        child = subprocess.run(command, stdin=lifeline, env=environment, capture_output=True, text=True, check=False)
    finally:
        os.close(lifeline)
        os.close(held_open)
    if child.returncode:
        raise RetrainError(f"Training ended with status {child.returncode}: {child.stderr.strip()[-300:]}")
    return child.stdout.strip()


def _exit_with_parent() -> None:
    os.read(0, 1)  # returns when the parent is gone, however it died
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)
    child_service = Service(load_settings())
    if wanted := child_service.repository(int(sys.argv[1])):
        print(describe(train_and_store(child_service, wanted)))
