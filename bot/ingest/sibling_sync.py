"""Copies a sibling that sends no webhooks. Only threads are stored: no command is run, and no comment is taken up."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from bot.clock import now
from bot.github.errors import Unsupported
from bot.ingest import threads
from bot.ingest.comment_sync import CommentSync, with_overlap
from bot.ingest.maintainers import sibling_quotes_in
from bot.ingest.marker import read_marker
from bot.ingest.mirror import Mirror
from bot.ingest.siblings import Siblings
from bot.ingest.sync import OnPage
from bot.store import repositories
from bot.store.siblings import Sibling
from training_data.sibling_links import Reference


def without_webhooks(siblings: Siblings) -> list[Mirror]:
    return [siblings.mirror(each.repository) for each in siblings.searched() if not each.repository.switched_on_at]


def copy(mirror: Mirror, on_page: OnPage) -> None:
    """It resumes where it stopped."""
    database, repository = mirror.database, mirror.repository
    mirror.refresh_settings()
    for page in mirror.remote.issue_pages(with_overlap(repository.issues_cursor)):
        mirror.save(mirror.with_originals(page.items))
        database.commit(repositories.change, repository, issues_cursor=page.resume_from)
        on_page("issues", len(page.items))
    for count in CommentSync(mirror, lambda comments: _save_comments(mirror, comments)).run():
        on_page("comments", count)
    database.commit(repositories.change, repository, synced_at=now())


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


def read_again(siblings: Siblings, among: Iterable[Sibling], sources: list[Reference]) -> None:
    for sibling in among:
        mirror = siblings.mirror(sibling.repository)
        for number in sorted({each.number for each in sources if each.repository in sibling.names}):
            mirror.refresh_issue(number)
            mirror.refresh_comments(number)


def _save_comments(mirror: Mirror, comments: threads.Comments) -> None:
    mirror.database.commit(threads.save, mirror.repository, comments=comments)
