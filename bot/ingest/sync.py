"""Copies a repository's issues and comments from GitHub. It resumes where it stopped, and then fetches only changes."""

from collections.abc import Callable
from datetime import datetime
from functools import partial

from bot.clock import now
from bot.github.client import GitHub
from bot.ingest import doubles, new_errors, threads
from bot.ingest.comment_sync import CommentSync, with_overlap
from bot.ingest.discussion_sync import DiscussionSync
from bot.ingest.maintainers import heed_comments, quotes_in
from bot.ingest.marker import read_marker
from bot.ingest.mirror import Mirror
from bot.store import answers, jobs, repositories
from bot.store.database import Database
from bot.store.tables import Repository

# Called after each request with what it brought ("issues", "comments" or "discussions") and how many. It may raise.
OnPage = Callable[[str, int], None]


def locate(database: Database, github: GitHub, name: str) -> Repository:
    """The stored repository of that name, with GitHub's id, and with its present name if it has been renamed."""
    known = database.query(repositories.by_name, name)
    ids = (known.github_id, known.installation_id) if known else (None, None)
    info = github.repository(known.name if known else name, *ids).info()
    with database.write() as session:
        repository = repositories.ensure(session, known.name if known else info.name, info.id, info.installation_id)
        repositories.rename(session, repository, info.name)
    return repository


def sync(mirror: Mirror, on_page: OnPage = lambda *_: None) -> str | None:
    """What was missed while the bot was down is still acted on. Returns why the discussions are not all read."""
    sync_issues(mirror, on_page)
    return discussion_sync(mirror, _act_since(mirror.repository)).run(partial(on_page, "discussions"))


def discussion_sync(mirror: Mirror, act_since: datetime | None = None) -> DiscussionSync:
    return DiscussionSync(mirror, lambda comments: take_in_listed(mirror, comments, act_since), act_since)


def sync_issues(mirror: Mirror, on_page: OnPage, *, catch_up: bool = True) -> None:
    """With `catch_up`, what was missed still gets its comment or is carried out."""
    database, repository, is_first = mirror.database, mirror.repository, mirror.repository.synced_at is None
    mirror.refresh_settings()
    act_since = _act_since(repository) if catch_up else None
    for page in mirror.remote.issue_pages(with_overlap(repository.issues_cursor)):
        found = mirror.with_originals(page.items)
        with database.write() as session:
            changes = threads.save(session, repository, found)
            for before in changes.earlier_reports if act_since else ():
                new_errors.heed_edit(session, repository, before)
            for number in changes.rewritten:
                if act_since and answers.find(session, repository.id, number):
                    jobs.add(session, "issue", repository, number)
            repositories.change(session, repository, issues_cursor=page.resume_from)
        on_page("issues", len(found))
    for count in CommentSync(mirror, lambda comments: take_in_listed(mirror, comments, act_since)).run():
        on_page("comments", count)
    with database.write() as session:
        repositories.change(session, repository, synced_at=now())
        missed = answers.unanswered_since(session, repository.id, act_since) if act_since and not is_first else ()
        for number in missed:
            answers.welcome(session, repository.id, number)
            jobs.add(session, "issue", repository, number)


def take_in_listed(mirror: Mirror, comments: threads.Comments, act_since: datetime | None = None) -> None:
    """Saves comments whose webhooks may never have come, and finds seenit's own and the commands among them.

    Commands from before `act_since`, or all if it is None, only correct the model.
    """
    repository, is_mine = mirror.repository, mirror.remote.is_mine
    app_name = mirror.remote.app_name if any("@" in comment.body for _, comment in comments) else None
    ours = [(number, c, marker) for number, c in comments if (marker := read_marker(c.body)) and is_mine(c)]
    with mirror.database.write() as session:
        for number, comment in threads.save(session, repository, comments=comments).added:
            if act_since and comment.created_at >= act_since:
                new_errors.heed_comment(session, repository, number, comment)
        for number, comment, marker in ours:
            quoted = [source for source, _, _ in quotes_in(comment.body)]
            answers.adopt(session, repository.id, number, comment, [*marker.matches, *quoted])
        for number, comment in comments:
            is_old = not act_since or comment.created_at < act_since
            mirror.note_commands(session, repository, number, comment, quiet=is_old, app_name=app_name)
    # The roles behind other comments are asked for when their thread is about to be named.
    answered = mirror.database.query(answers.with_comment, repository.id, {number for number, _ in comments})
    pressing = [
        (number, comment)
        for number, comment in comments
        if number in answered or (act_since and comment.updated_at >= act_since)
    ]
    heed_comments(mirror, pressing)
    doubles.notice(mirror, comments, act_since)


def _act_since(repository: Repository) -> datetime | None:
    return repository.switched_on_at and max(repository.switched_on_at, now() - answers.MAX_AGE)
