"""Fetches the comments that changed, in the cheapest way that GitHub answers. On large repositories its list fails."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

import structlog

from bot.clock import now
from bot.github.errors import Gone, Moved, NotFound, Rejected, Unavailable, Unsupported
from bot.ingest.mirror import Mirror
from bot.ingest.threads import Comments
from bot.store import issues, repositories

_THE_BEGINNING = datetime(2000, 1, 1, tzinfo=UTC)

log = structlog.get_logger(__name__)


def with_overlap(cursor: datetime | None) -> datetime | None:
    return min(cursor, now() - issues.LISTING_LAG) if cursor else None


@dataclass(frozen=True, slots=True)
class CommentSync:
    """Run it after the issues have been synced. Every comment from before `comments_cursor` is stored."""

    mirror: Mirror
    store: Callable[[Comments], None]

    def run(self) -> Iterator[int]:
        """After each request, yields how many comments it brought. It resumes wherever it is stopped."""
        repository = self.mirror.repository
        try:
            yield from self._oldest_first()
            reached = repository.comments_cursor
        except (Unavailable, Unsupported) as error:
            log.info("GitHub does not list the comments", repository=repository.name, error=str(error))
            yield from self._in_other_ways()
            reached = repository.issues_cursor
        if (reached, None) != (repository.comments_cursor, repository.threads_cursor):
            self._note(comments_cursor=reached, threads_cursor=None)

    def _oldest_first(self) -> Iterator[int]:
        for page in self.mirror.remote.comment_pages(with_overlap(self.mirror.repository.comments_cursor)):
            self.store(page.items)
            self._note(comments_cursor=page.resume_from)
            yield len(page.items)

    def _in_other_ways(self) -> Iterator[int]:
        """Newest first cannot resume, so a run that stopped in it carries on by threads."""
        repository, read_back_to = self.mirror.repository, None
        if repository.threads_cursor is None:
            self._note(threads_cursor=repository.comments_cursor or _THE_BEGINNING)
            with suppress(Unavailable, Unsupported, Rejected):  # the last is GitHub's cap on pages
                for page in self.mirror.remote.latest_comment_pages(with_overlap(repository.comments_cursor)):
                    self.store(page.items)
                    read_back_to = page.resume_from
                    yield len(page.items)
                return
        yield from self._by_threads(read_back_to)

    def _by_threads(self, filed_by: datetime | None) -> Iterator[int]:
        """It has a cursor of its own, because a thread that is yet to be read may hold comments of any age."""
        repository = self.mirror.repository
        since = max(filter(None, [repository.threads_cursor, repository.comments_cursor]))
        changed = self.mirror.database.query(issues.updated_since, repository.id, with_overlap(since), filed_by)
        for number, updated_at in changed:
            comments: Comments = []
            with suppress(NotFound, Gone, Moved):
                comments = [(number, comment) for comment in self.mirror.remote.comments(number)]
            self.store(comments)
            # A webhook can store an update that is later than some which the next sync will find.
            self._note(threads_cursor=min(updated_at, repository.issues_cursor or updated_at))
            yield len(comments)

    def _note(self, **cursors: datetime | None) -> None:
        self.mirror.database.commit(repositories.change, self.mirror.repository, **cursors)
