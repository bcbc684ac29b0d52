"""Trains a repository's next model. As a program, it is the child process that a worker starts for that."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable
from datetime import timedelta
from functools import partial

from bot.clock import now
from bot.learning.cache import up_to_date_model
from bot.settings.environment import Settings, load_settings
from bot.store import corrections, issues, repositories, versions
from bot.store.database import Database, open_database
from bot.store.tables import StoredModel
from models.training import build_index, retrain
from training_data.records import Issue

# Syncs wait while a retrain runs. The largest trackers that were tried take about a minute.
LONGEST_RETRAIN = timedelta(hours=1)

Watch = Callable[[Iterable[Issue]], Iterable[Issue]]


class RetrainError(Exception):
    pass


class RetrainHungError(RetrainError):
    pass


def train_and_store(database: Database, repository_id: int, watch: Watch = iter) -> StoredModel:
    """`watch` sees each pass over the issues, to show progress."""
    with database.read() as session:
        repository = repositories.get(session, repository_id)
        corrected = corrections.load(session.connection(), repository_id)
    policy = repository.config.policy
    current = up_to_date_model(database, repository, policy) if repository.model_id else None
    thread = partial(issues.thread, database, repository_id)
    result = retrain(lambda: watch(issues.history(database, repository_id)), thread, current, policy, corrected)
    stored = versions.store(database, repository, result)
    database.commit(repositories.change, repository, trained_at=now())
    return stored


def index_if_needed(database: Database, repository_id: int, watch: Watch = iter) -> None:
    """After an import or a sync, stores a model for later commands, unless the one in use is nearly current."""
    with database.read() as session:
        repository = repositories.get(session, repository_id)
        in_use = versions.find(session, repository.model_id)
        changed = len(issues.changed_since(session, repository_id, in_use.revision if in_use else -1))
    if in_use is None or changed > in_use.figures["issues"] // 2:
        model = build_index(lambda: watch(issues.history(database, repository_id)), repository.config.policy)
        versions.store_index(database, repository, model, "the issues were indexed")


def describe(stored: StoredModel) -> str:
    fate = "is now in use" if stored.state == "kept" else "was refused"
    return f"Model {stored.version}, trained on {stored.figures['issues']:,} issues, {fate}: {stored.reason}."


def train_in_child(settings: Settings, repository_id: int) -> str:
    """A process of its own gives its memory back, and leaves the interpreter free for triage."""
    command = [sys.executable, "-P", "-m", __name__, str(repository_id)]
    environment = os.environ | {"SEENIT_HOME": str(settings.home)}
    if settings.database_url:
        environment["DATABASE_URL"] = settings.database_url.get_secret_value()
    lifeline, held_open = os.pipe()
    run = partial(subprocess.run, stdin=lifeline, env=environment, capture_output=True, text=True, check=False)
    try:
        child = run(command, timeout=LONGEST_RETRAIN.total_seconds())
    except subprocess.TimeoutExpired:
        minutes = LONGEST_RETRAIN // timedelta(minutes=1)
        raise RetrainHungError(f"Training did not finish in {minutes} minutes. `seenit train` has no limit") from None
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
    print(describe(train_and_store(open_database(load_settings()), int(sys.argv[1]))))
