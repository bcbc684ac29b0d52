"""Copies a repository's discussions. GitHub lists them only from the latest change back, so a sync goes in passes."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import structlog

from bot.clock import now
from bot.github.discussions import MOST_AT_ONCE, DiscussionPage
from bot.github.errors import DiscussionsOff, NoDiscussions, RateLimited, Rejected, Unavailable
from bot.ingest import new_errors, threads
from bot.ingest.comment_sync import with_overlap
from bot.ingest.mirror import Mirror
from bot.store import Session, answers, issues, jobs, repositories
from bot.store.answer_states import State
from bot.store.tables import Repository
from training_data.records import Issue

POINTS_KEPT_FOR_TRIAGE = 300  # of the hour's GraphQL allowance
SMALLER_PAGES = (5, 1)  # for when GitHub gives up on a page of long threads

log = structlog.get_logger(__name__)


class _AllowanceLowError(Exception):
    pass


@dataclass(frozen=True, slots=True)
class DiscussionSync:
    """Every change from before `discussions_cursor` is stored."""

    mirror: Mirror
    take_in: Callable[[threads.Comments], None]  # finds seenit's own comments, and the commands
    act_since: datetime | None = None  # a discussion that was begun since then, and whose event was lost, is answered

    def run(self, on_page: Callable[[int], None] = lambda _: None, most_pages: int | None = None) -> str | None:
        """It resumes wherever it is stopped. Returns why it did, since issues never wait for discussions."""
        return self._follow(self._passes(), on_page, most_pages)

    def glance(self, most_pages: int) -> str | None:
        """The latest changes first, for a run that cannot keep its place."""
        return self._follow((len(page.items) for page in self._pages(None)), lambda _: None, most_pages)

    def _follow(self, pages: Iterator[int], on_page: Callable[[int], None], most_pages: int | None) -> str | None:
        mirror = self.mirror
        if not mirror.repository.config.read_discussions:
            mirror.withdraw_discussions()
        if not mirror.reads_discussions:
            return None
        try:
            for read, count in enumerate(pages, 1):
                on_page(count)
                if read == most_pages:
                    return "this run has read its share of them"
        except DiscussionsOff:
            mirror.withdraw_discussions()
        except NoDiscussions as error:  # `seenit doctor` tells of it
            log.debug("cannot read the discussions", repository=mirror.repository.name, problem=str(error))
        except (Unavailable, Rejected, RateLimited, _AllowanceLowError) as error:
            log.info("the discussions' sync stopped", repository=mirror.repository.name, problem=str(error))
            return str(error)
        return None

    def _passes(self) -> Iterator[int]:
        if self.mirror.repository.discussions_after:
            try:
                yield from self._pass()
            except Rejected:  # GitHub no longer knows the place
                self._note(discussions_after=None, discussions_pass_at=None)
        yield from self._pass()

    def _pass(self) -> Iterator[int]:
        """What changes meanwhile moves to the top, where the next pass finds it."""
        repository = self.mirror.repository
        began = repository.discussions_pass_at
        for page in self._pages(repository.discussions_after):
            # GitHub's clock where it can be had, since ours may differ.
            began = began or (page.items[0].updated_at if page.items else repository.discussions_cursor)
            if page.next_after:
                self._note(discussions_after=page.next_after, discussions_pass_at=began)
            else:
                self._note(discussions_after=None, discussions_pass_at=None, discussions_cursor=began or _just_now())
            yield len(page.items)

    def _pages(self, after: str | None) -> Iterator[DiscussionPage]:
        while True:
            page = self._page(after)
            self._store(page.items)
            yield page
            if (after := page.next_after) is None:
                return
            if page.points_left is not None and page.points_left < POINTS_KEPT_FOR_TRIAGE:
                raise _AllowanceLowError("the rest of this hour's GraphQL allowance is kept for answering")

    def _page(self, after: str | None) -> DiscussionPage:
        source, since = self.mirror.remote.discussions, with_overlap(self.mirror.repository.discussions_cursor)
        for count in (MOST_AT_ONCE, *SMALLER_PAGES[:-1]):
            with suppress(Unavailable):
                return source.latest(count, after, since)
        return source.latest(SMALLER_PAGES[-1], after, since)

    def _store(self, found: list[Issue]) -> None:
        database, repository = self.mirror.database, self.mirror.repository
        changed = self.mirror.save_discussions(found)
        self.take_in([(each.number, comment) for each in found for comment in each.comments])
        if not (self.act_since and repository.discussions_cursor):
            return
        since = max(self.act_since, repository.discussions_cursor - issues.LISTING_LAG)
        with database.write() as session:
            for each in found:
                _catch_up(session, repository, each, since, has_changed=each.number in changed)

    def _note(self, **place: object) -> None:
        self.mirror.database.commit(repositories.change, self.mirror.repository, **place)


def _catch_up(session: Session, repository: Repository, found: Issue, since: datetime, *, has_changed: bool) -> None:
    """Does what its events since then would have done."""
    answer = answers.find(session, repository.id, found.number)
    was_missed = answer is None or answer.state == State.UNSEEN
    if was_missed and found.created_at >= since and repository.config.answers_in(found):
        answers.welcome(session, repository.id, found.number)
    elif answer and has_changed:
        for comment in found.comments:
            if comment.author == found.author and comment.created_at >= since:
                new_errors.heed_comment(session, repository, found.number, comment)
    else:
        return
    jobs.add(session, "issue", repository, found.number)


def _just_now() -> datetime:
    return now() - issues.LISTING_LAG
