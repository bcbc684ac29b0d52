"""The same tests on SQLite and, where there is one, on PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import func, select, text, update

from bot.clock import now
from bot.errors import UserError
from bot.ingest import threads
from bot.learning import cache
from bot.learning.retraining import train_and_store
from bot.service import Service
from bot.settings.environment import load_settings
from bot.store import issues, jobs, repositories, versions
from bot.store.tables import Base, ModelPart
from models.policy import Policy
from tests.harness import claim_next
from tests.support import day, invented_tracker, make_comment, make_issue


@pytest.fixture(params=["sqlite", "postgresql"])
def service(request, monkeypatch):
    if request.param == "postgresql":
        monkeypatch.setenv("DATABASE_URL", request.getfixturevalue("postgres_url"))
    service = Service(load_settings())
    yield service
    service.database.engine.dispose()


def store(service, *found, name="acme/widget"):
    with service.database.write() as session:
        repository = repositories.ensure(session, name)
        threads.save(session, repository, found)
    return service.repository(repository.id)


def test_the_migrations_give_the_tables_that_the_code_expects(service):
    with service.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_newer_database_is_refused(service):
    with service.database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = 'future'"))
    with pytest.raises(UserError, match="newer version"):
        service.database.migrate()


def test_an_issue_comes_back_whole_and_storing_it_again_changes_nothing(service):
    issue = make_issue(
        1, "Café ☕", "a\r\nb", [make_comment("Hi", id=2**40, upvotes=3)], id=2**41, labels=("bug",), closed_at=day(2)
    )
    repository = store(service, issue)
    assert service.knowledge(repository).thread(1) == issue
    assert store(service, issue).revision == repository.revision


def test_newer_states_win_and_the_deleted_stay_deleted(service):
    comment = make_comment("Secret")
    old = make_issue(1, "Old", comments=[comment])
    repository = store(service, replace(old, title="New", updated_at=day(5)), make_issue(2))
    with service.database.write() as session:
        threads.delete_comment(session, repository, 1, comment)
        threads.delete_issue(session, repository, 2)
    store(service, old, make_issue(2, updated_at=now()))
    assert [(issue.title, issue.comments) for issue in issues.history(service.database, repository.id)] == [("New", ())]


def test_within_one_second_a_closing_is_undone_only_by_a_reopening(service):
    thread = service.knowledge(store(service, make_issue(1, closed_at=day(1)))).thread
    store(service, make_issue(1))
    assert not thread(1).is_open
    store(service, make_issue(1, state_reason="reopened"))
    assert thread(1).is_open


def test_forgetting_takes_the_waiting_deliveries_too(service):
    repository = store(service, make_issue(1))
    with service.database.write() as session:
        for name in ("Acme/Widget", "acme/other"):
            jobs.add_delivery(session, name, "issues", {"repository": {"full_name": name}})
        repositories.forget(session, repository)
        assert [job.delivery for job in jobs.pending(session, "delivery")] == ["acme/other"]


def test_an_import_adopts_an_id_and_a_reused_name_is_another_repository(service):
    imported = store(service, make_issue(1))
    with service.database.write() as session:
        assert repositories.ensure(session, "Acme/Widget", 100).id == imported.id
        assert repositories.ensure(session, "acme/renamed", 100).id == imported.id
        assert repositories.ensure(session, "acme/widget", 200).id != imported.id


def test_a_job_has_one_holder_and_runs_again_if_asked_meanwhile(service):
    repository, database = store(service), service.database
    with database.write() as session:
        for number in range(20):
            jobs.add(session, "issue", repository, number)
    with ThreadPoolExecutor(6) as pool:
        held = [job for job in pool.map(lambda _: claim_next(database), range(30)) if job]
    assert sorted(job.payload["number"] for job in held) == list(range(20))
    with database.write() as session:
        jobs.add(session, "issue", repository, 7)
        assert jobs.add_and_hold(session, "issue", repository) is not None
        assert jobs.add_and_hold(session, "issue", repository) is None
    assert claim_next(database) is None
    with database.write() as session:
        for job in held:
            jobs.finish(session, job)
    assert (claim_next(database).payload["number"], claim_next(database)) == (7, None)


def test_models_are_picked_up_rolled_back_and_pruned(service):
    repository = store(service, *invented_tracker(12))
    for _ in range(versions.KEPT_MODELS + 2):
        train_and_store(service.database, repository.id)
    store(service, make_issue(99))
    with service.models.model(repository.id, Policy()) as newest, service.database.write() as session:
        assert [model.version for model in versions.listed(session, repository.id)] == [6, 5, 4, 3]
        assert session.scalar(select(func.count()).select_from(ModelPart)) == 4
        assert versions.roll_back(session, service.repository(repository.id), None).version == 5
    with service.models.model(repository.id, Policy()) as older:
        assert older is not newest
        assert 99 in older.entries


def test_a_retrain_that_dies_while_saving_leaves_the_old_model(service, monkeypatch):
    repository = store(service, *invented_tracker(12))
    first = train_and_store(service.database, repository.id)
    monkeypatch.setattr(versions, "save_model", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        train_and_store(service.database, repository.id)
    assert service.repository(repository.id).model_id == first.id


def test_an_unreadable_model_is_rebuilt(service):
    repository = store(service, *invented_tracker(12))
    train_and_store(service.database, repository.id)
    with service.database.write() as session:
        session.execute(update(ModelPart).values(data=b"rubbish"))
    with service.models.model(repository.id, Policy()) as model:
        assert len(model) == 12


@pytest.mark.parametrize(("capacity", "room_for", "kept"), [(None, 5, 5), (None, 1, 3), (2, 5, 2), (6, 1, 6)])
def test_models_stay_in_memory_as_far_as_they_fit_or_as_many_as_are_asked_for(
    service, monkeypatch, capacity, room_for, kept
):
    models = cache.ModelCache(service.database, capacity)
    for name in range(7):
        with models.model(store(service, make_issue(1), name=f"acme/r{name}").id, Policy()) as model:
            monkeypatch.setattr(cache, "MOST_BYTES", room_for * model.estimated_bytes)
        assert len(models) == min(name + 1, kept)
