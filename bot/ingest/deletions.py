"""Finds deletions without webhooks: GitHub lists its posts again, and what is stored but not listed is looked up."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from bot.clock import now
from bot.github.errors import Gone, IsPullRequest, Moved, NotFound, Unavailable, Unsupported
from bot.github.paging import Page
from bot.ingest import threads
from bot.ingest.mirror import Mirror
from bot.store import action_caches, citations, discussions, jobs
from bot.store.action_caches import Kind, Post

# A pasted secret is usually deleted soon, so these days are checked on every run.
RECENT = timedelta(days=14)
DISCUSSIONS_CHECKED = 500  # in one run, of the recent ones and of the rest

Spend = Callable[[], None]  # called after each request, and may raise to stop


def check_recent(mirror: Mirror, kind: Kind, spend: Spend) -> None:
    for _ in _check(mirror, kind, now() - RECENT):
        spend()


def check_onward(mirror: Mirror, kind: Kind, spend: Spend) -> None:
    """Carries on through the whole history from where the last run stopped. After the end, the next run starts over."""
    database, repository_id = mirror.database, mirror.repository.id
    for reached in _check(mirror, kind, database.query(action_caches.cursor, repository_id, kind)):
        database.commit(action_caches.move_cursor, repository_id, kind, reached)
        spend()
    database.commit(action_caches.move_cursor, repository_id, kind, None)


def check_discussions(mirror: Mirror) -> None:
    """Reads the recent ones again, and carries on down through the rest. GraphQL has an allowance of its own."""
    database, repository_id = mirror.database, mirror.repository.id
    recent = database.query(discussions.numbers, repository_id, updated_since=now() - RECENT)[-DISCUSSIONS_CHECKED:]
    reached = database.query(action_caches.discussion_checked, repository_id)
    left = [number for number in database.query(discussions.numbers, repository_id) if not reached or number < reached]
    onward = left[-DISCUSSIONS_CHECKED:]
    mirror.refresh_discussions({*recent, *onward})
    database.commit(action_caches.note_discussion_checked, repository_id, onward[0] if onward != left else None)


def _check(mirror: Mirror, kind: Kind, since: datetime | None) -> Iterator[datetime]:
    """After each request, yields the time of update before which everything has been checked."""
    waiting = deque(mirror.database.query(action_caches.posts_since, mirror.repository.id, kind, since))
    listed: set[tuple[int, int | None]] = set()
    looked_up: set[int] = set()

    def settle(before: datetime | None) -> Iterator[datetime]:
        while waiting and (before is None or waiting[0].updated_at < before):
            post = waiting.popleft()
            if (post.number, post.comment_id) not in listed and post.number not in looked_up:
                looked_up.add(post.number)
                _look_up(mirror, post)
                yield post.updated_at

    for page in _listing(mirror, kind, since) if waiting else ():
        listed.update(page.items)
        yield from settle(page.resume_from)
        yield page.resume_from
    yield from settle(None)


def _listing(mirror: Mirror, kind: Kind, since: datetime | None) -> Iterator[Page[tuple[int, int | None]]]:
    with suppress(Unsupported, Unavailable):  # with no list, every thread is looked up
        if kind == "issues":
            for found, resume_from in mirror.remote.issue_pages(since):
                yield Page([(issue.number, None) for issue in found], resume_from)
        else:
            for comments, resume_from in mirror.remote.comment_pages(since):
                yield Page([(number, comment.id) for number, comment in comments], resume_from)


def _look_up(mirror: Mirror, post: Post) -> None:
    repository, number = mirror.repository, post.number
    try:
        if post.comment_id is None:
            mirror.save([mirror.remote.issue(number)])
            return
        comments = mirror.remote.comments(number)
    except NotFound:
        mirror.heed_not_found(number, post.updated_at)
        return
    except (Gone, Moved, IsPullRequest):
        mirror.delete_issue(number)
        return
    with mirror.database.write() as session:
        if threads.save_thread(session, repository, number, comments).deleted:
            jobs.add_edits(session, repository, citations.citing(session, repository.id, [number], silent_too=True))
