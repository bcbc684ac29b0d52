import pytest
from sqlalchemy import select

from bot.store import repositories
from bot.store.tables import Base
from bot.work.schedule import queue_due_work
from tests.fake_github.state import Event

TEXT = "The quokka has escaped"


def installation(action, installation_id=7, *, name="installation", **lists):
    return Event(name, {"action": action, "installation": {"id": installation_id}, **lists})


def selection(action, **lists):
    return installation(action, name="installation_repositories", **lists)


def everything_in(bot):
    with bot.service.database.read() as session:
        return str([session.execute(select(table)).all() for table in Base.metadata.tables.values()])


@pytest.fixture
def other(github):
    return github.add("example/other")


@pytest.fixture
def app(make_bot, repo, other, as_app):
    bot = make_bot(**as_app)
    bot.send(installation("created", repositories=[repo.json(), other.json()]))
    assert bot.repository()
    return bot


@pytest.fixture(params=["uninstalled", "removed", "narrowed", "deleted"])
def leave(request, github, repo, other):
    def leave():
        if request.param == "deleted":
            github.repositories.remove(repo)
            return repo.event("repository", "deleted")
        repo.installation_id = None
        if request.param == "uninstalled":
            other.installation_id = None
            return installation("deleted")
        if request.param == "removed":
            return selection("removed", repositories_removed=[repo.json()])
        return selection("added", repositories_added=[other.json()], repositories_removed=[])

    return leave


def test_no_late_event_brings_it_back_but_installing_again_does(app, github, repo, leave):
    late = [repo.open(TEXT), repo.say(3, TEXT), repo.event("ping", ""), repo.edit(3, body=TEXT)]
    late += [installation("created", repositories=[repo.json()]), selection("added", repositories_added=[repo.json()])]
    app.send(late[0])
    left = leave()
    app.send(left, *late)
    app.send(*late)
    assert app.repository() is None
    assert TEXT not in everything_in(app)
    assert "teapot" not in everything_in(app)

    repo.installation_id, github.repositories[:] = 8, {repo, *github.repositories}
    app.send(installation("created", 8, repositories=[repo.json()]), *late)
    if left.name != "repository":
        app.send(left)
    assert (app.repository().installation_id, app.thread(13).title) == (8, TEXT)


def test_a_missed_webhook_is_caught_up_at_start(app, leave):
    leave()
    queue_due_work(app.service, after_start=True)
    assert app.repository() is None


def test_a_late_removal_does_not_undo_adding_it_again(app, repo):
    added, removed = selection("added", repositories_added=[repo.json()]), {"repositories_removed": [repo.json()]}
    repo.installation_id = None
    app.send(selection("removed", **removed))
    assert (app.repository(), bool(app.repository("example/other"))) == (None, True)
    repo.installation_id = 7
    app.send(added, selection("removed", **removed), repo.open(TEXT))
    assert app.thread(13).title == TEXT


@pytest.mark.parametrize("fault", [502, 403, 404, "short", "suspended"])
def test_a_failed_or_partial_list_forgets_nothing(app, github, fault):
    if isinstance(fault, int):
        github.fail("/installation/repositories", fault, times=9)
    else:
        nothing = {"body": '{"total_count": 2, "repositories": []}', "headers": {"Content-Type": "application/json"}}
        github.fail("/installation/repositories", 200, times=9, **nothing)
    if fault == "suspended":
        github.fail("GET /repos/example/teapot$", 403, times=9)
    app.send(selection("removed"))
    queue_due_work(app.service, after_start=True)
    assert app.repository()


@pytest.mark.parametrize(
    "during", ["GET /repos/example/teapot$", "GET .*teapot/issues$", "GET .*teapot/issues/comments"]
)
def test_a_running_sync_does_not_bring_it_back(app, github, repo, during):
    repo.open(TEXT)
    github.fail(during, None, then=lambda: app.send(installation("deleted")))
    app.work("slow")
    assert app.repository() is None
    assert TEXT not in everything_in(app)


def test_forgetting_with_a_token_lasts_until_a_new_delivery(bot, repo, seenit):
    waiting = repo.open(TEXT)
    bot.deliver(waiting, "once")
    seenit("forget", repo.name)
    bot.deliver(waiting, "once")
    bot.work()
    assert bot.repository() is None
    assert TEXT not in everything_in(bot)
    bot.send(repo.open("Another"))
    assert bot.service.database.query(repositories.by_github_id, repo.id).switched_on_at


def test_a_token_does_not_bring_back_what_has_left(bot, repo, leave):
    bot.send(late := repo.open(TEXT))
    if (left := leave()).payload["action"] == "added":
        left = selection("removed", repositories_removed=[repo.json()])  # a token has no list to compare with
    bot.send(left)
    bot.send(late)
    assert bot.repository() is None
