"""Stored models. One is written in parts, and goes into use only when it is whole."""

import tempfile
from contextlib import suppress
from dataclasses import asdict

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from bot.errors import UserError
from bot.store import DatabaseError, repositories
from bot.store.database import Database
from bot.store.tables import ModelPart, Repository, StoredModel
from models.matching.model import Model
from models.matching.storage import load_model, save_model
from models.training import Figures, Retrained

PART_BYTES = 2 << 20
KEPT_MODELS = 4
KEPT_RECORDS = 30


def listed(session: Session, repository_id: int) -> list[StoredModel]:
    """Newest first."""
    ours = select(StoredModel).filter_by(repository_id=repository_id).where(StoredModel.state != "saving")
    return list(session.scalars(ours.order_by(StoredModel.id.desc())))


def find(session: Session, model_id: int | None) -> StoredModel | None:
    return session.get(StoredModel, model_id) if model_id else None


def store(database: Database, repository: Repository, result: Retrained) -> StoredModel:
    """`repository` is as it was read before training began."""
    with database.write() as session:
        last = session.scalar(select(func.max(StoredModel.version)).filter_by(repository_id=repository.id)) or 0
        facts = {"revision": repository.revision, "reason": result.reason, "figures": asdict(result.figures)}
        stored = StoredModel(repository_id=repository.id, version=last + 1, state="saving", **facts)
        session.add(stored)
    if result.promote:
        _write_parts(database, stored.id, result.model)
    with database.write() as session:
        stored = session.get_one(StoredModel, stored.id)
        stored.state = "kept" if result.promote else "refused"
        if result.promote:
            repositories.change(session, repository, model_id=stored.id)
        _prune(session, repository.id, stored.id)
    return stored


def store_index(database: Database, repository: Repository, model: Model, reason: str) -> None:
    """Puts a model with the shipped weights into use."""
    figures = Figures(len(model), len(set(model.marks())), adapted=False)
    store(database, repository, Retrained(model, figures, True, reason))


def replace_unreadable(database: Database, unreadable: StoredModel, rebuilt: Model, revision: int) -> None:
    """Spares the next command or process the rebuilding. If it cannot be stored, the rebuilt model still answers."""
    with suppress(DatabaseError, OSError):
        repository = database.query(repositories.get, unreadable.repository_id)
        if repository.model_id == unreadable.id:
            repository.revision = revision  # issues may have changed while it was rebuilt
            store_index(database, repository, rebuilt, f"version {unreadable.version} could not be read")


def load(database: Database, model_id: int) -> Model:
    with tempfile.TemporaryFile() as file:
        with database.read() as session:
            parts = select(ModelPart.data).filter_by(model_id=model_id).order_by(ModelPart.position)
            file.writelines(session.scalars(parts.execution_options(yield_per=1)))
        return load_model(file)


def roll_back(session: Session, repository: Repository, version: int | None) -> StoredModel:
    """To the given version, or to the one before the one in use."""
    kept = [model for model in listed(session, repository.id) if model.state == "kept"]
    if version is None:
        wanted, fitting = "no earlier version", (model for model in kept if model.id < (repository.model_id or 0))
    else:
        wanted, fitting = f"no version {version}", (model for model in kept if model.version == version)
    if (target := next(fitting, None)) is None:
        raise UserError(f"{repository.name} has {wanted} to go back to: `seenit models` lists those that are kept")
    repositories.change(session, repository, model_id=target.id)
    return target


def _write_parts(database: Database, model_id: int, model: Model) -> None:
    with tempfile.TemporaryFile() as file:
        save_model(model, file)
        file.seek(0)
        for position, data in enumerate(iter(lambda: file.read(PART_BYTES), b"")):
            # One transaction for each part, so that webhooks never wait long for the database.
            database.commit(Session.add, ModelPart(model_id=model_id, position=position, data=data))


def _prune(session: Session, repository_id: int, newest_id: int) -> None:
    in_use = session.scalar(select(Repository.model_id).filter_by(id=repository_id))
    models = listed(session, repository_id)
    old = [*[model for model in models if model.state == "kept"][KEPT_MODELS:], *models[KEPT_RECORDS:]]
    ours = delete(StoredModel).filter_by(repository_id=repository_id)
    session.execute(ours.where(StoredModel.id.in_({model.id for model in old} - {in_use})))
    session.execute(ours.filter_by(state="saving").where(StoredModel.id < newest_id))  # left by a killed retrain
