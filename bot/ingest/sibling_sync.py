"""Copies a sibling that sends no webhooks. Only threads are stored: no command is run, and no comment is taken up."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from itertools import islice

from bot.clock import now
from bot.github.errors import Forbidden, IssuesOff, NotFound, Unsupported
from bot.ingest import threads
from bot.ingest.comment_sync import CommentSync, with_overlap
from bot.ingest.discussion_sync import DiscussionSync
from bot.ingest.maintainers import sibling_quotes_in
from bot.ingest.marker import read_marker
from bot.ingest.mirror import Mirror
from bot.ingest.siblings import Siblings
from bot.ingest.sync import OnPage
from bot.store import issues, repositories
from bot.store.siblings import Sibling
from training_data.sibling_links import Reference


def without_webhooks(siblings: Siblings) -> list[Mirror]:
    return [siblings.mirror(each.repository) for each in siblings.searched() if not each.repository.switched_on_at]


def copy_everything(mirror: Mirror, on_page: OnPage) -> None:
    """It resumes where it stopped."""
    mirror.refresh_settings()
    copy_issues(mirror, on_page)
    discussions_of(mirror).run(partial(on_page, "discussions"))


def copy_issues(mirror: Mirror, on_page: OnPage) -> None:
    database, repository = mirror.database, mirror.repository
    for page in mirror.remote.issue_pages(with_overlap(repository.issues_cursor)):
        mirror.save(mirror.with_originals(page.items))
        database.commit(repositories.change, repository, issues_cursor=page.resume_from)
        on_page("issues", len(page.items))
    for count in CommentSync(mirror, lambda comments: _save_comments(mirror, comments)).run():
        on_page("comments", count)
    database.commit(repositories.change, repository, synced_at=now())


def discussions_of(mirror: Mirror) -> DiscussionSync:
    return DiscussionSync(mirror, take_in=lambda _: None)


def copy_newest(mirror: Mirror, pages: int, on_page: OnPage) -> None:
    """For a run that cannot afford the whole history."""
    for found, _ in islice(mirror.remote.newest_issue_pages(), pages):
        mirror.save(mirror.with_originals(found))
        on_page("issues", len(found))
    with suppress(Unsupported):
        for comments, _ in islice(mirror.remote.newest_comment_pages(), pages):
            _save_comments(mirror, comments)
            on_page("comments", len(comments))


def sources_of(body: str | None) -> list[Reference]:
    """The siblings' issues that a comment of seenit's lists or quotes."""
    marker = read_marker(body)
    return list(dict.fromkeys([*marker.siblings, *(quote[0] for quote in sibling_quotes_in(body))])) if marker else []


def numbers_in(sibling: Sibling, sources: Iterable[Reference]) -> set[int]:
    return {each.number for each in sources if each.repository in sibling.names}


def read_what_is_lacking(mirror: Mirror, numbers: set[int]) -> None:
    """Until the first copy is complete, even a stored thread may lack its comments."""
    stored = mirror.database.query(issues.threads, mirror.repository.id, numbers) if mirror.repository.synced_at else []
    read_again(mirror, numbers - {each.number for each in stored})


def read_again(mirror: Mirror, numbers: set[int]) -> None:
    with suppress(IssuesOff, Forbidden, NotFound):  # the next check tells whether the sibling is lost
        mirror.refresh_discussions(numbers)  # a marker does not say which kind each is
        for number in sorted(numbers):
            if not mirror.is_discussion(number):
                mirror.refresh_issue(number, heed_not_found=True)
                mirror.refresh_comments(number)


def _save_comments(mirror: Mirror, comments: threads.Comments) -> None:
    mirror.database.commit(threads.save, mirror.repository, comments=comments)
