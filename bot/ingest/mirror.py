"""One repository as the store has it, and the requests that bring a part of it up to date from GitHub."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from bot.clock import now
from bot.github.conversations import Conversation, InDiscussion, InIssue
from bot.github.discussions import MOST_AT_ONCE
from bot.github.errors import Forbidden, Gone, IsPullRequest, Moved, NoDiscussions, NotFound
from bot.github.remote import Remote
from bot.github.roles import Role
from bot.ingest import settings_files, threads
from bot.store import answers, discussions, issues, roles
from bot.store.database import Database
from bot.store.tables import Repository
from training_data.records import Issue, ThreadKind

MOST_ROLES_ASKED = 30  # at one time, since anyone can add a name to a thread


@dataclass(frozen=True, slots=True)
class Mirror:
    database: Database
    repository: Repository
    remote: Remote
    note_commands: Callable[..., None]  # `commands.running.note_commands`, from a package above this one

    @property
    def reads_discussions(self) -> bool:
        return self.remote.has_credentials and self.repository.config.read_discussions

    def is_discussion(self, number: int) -> bool:
        return bool(self.database.query(discussions.among, self.repository.id, [number]))

    def is_withdrawn(self, number: int) -> bool:
        """Whether it is a discussion that is no longer stored."""
        was_one = self.database.query(discussions.ever_was_one, self.repository.id, number)
        return was_one and not self.is_discussion(number)

    def conversation(self, number: int) -> Conversation:
        if self.database.query(discussions.ever_was_one, self.repository.id, number):
            return InDiscussion(self.remote.discussions, number, self._is_brand_new(number))
        return InIssue(self.remote, number)

    def save(self, found: Sequence[Issue]) -> issues.Changes:
        return self.database.commit(threads.save, self.repository, found)

    def with_originals(self, found: Sequence[Issue]) -> list[Issue]:
        """Adds which issue each "closed as duplicate" names. Only GraphQL tells."""
        closed = (issue.number for issue in found if issue.state_reason == "duplicate" and not issue.is_open)
        originals = self.remote.duplicate_originals(closed)
        return [replace(issue, duplicate_of=originals.get(issue.number)) for issue in found]

    def delete_issue(self, number: int) -> None:
        kind: ThreadKind = "discussion" if self.is_discussion(number) else "issue"
        self.database.commit(threads.delete_issue, self.repository, number, kind)

    def refresh_issue(self, number: int, *, heed_not_found: bool = False) -> bool:
        """Whether the store had to change."""
        if self.is_discussion(number):
            return self.refresh_discussions([number])
        try:
            return bool(self.save([self.remote.issue(number)]).touched)
        except (Gone, Moved, IsPullRequest):
            self.delete_issue(number)
            return True
        except NotFound:
            stored = issues.thread(self.database, self.repository.id, number) if heed_not_found else None
            return stored is not None and self.heed_not_found(number, stored.updated_at)

    def heed_not_found(self, number: int, updated_at: datetime) -> bool:
        """GitHub answers 404 for an issue that was moved into a private repository. Whether it was deleted here."""
        if now() - updated_at <= issues.LISTING_LAG:  # and for one that its replicas have not seen yet
            return False
        self.remote.require_issues()  # which raises if the whole repository is out of sight
        self.delete_issue(number)
        return True

    def refresh_comments(self, number: int) -> bool:
        """Hiding and voting send no webhook, so this is how they become known."""
        if self.is_discussion(number):
            return self.refresh_discussions([number])
        with suppress(NotFound, Gone, Moved):
            comments = self.remote.comments(number)
            hidden = self.remote.hidden_comments(number) | {comment.id for comment in comments if comment.hidden}
            return bool(self.database.commit(threads.save_thread, self.repository, number, comments, hidden).touched)
        return False

    def save_discussions(self, found: Sequence[Issue]) -> set[int]:
        """The numbers of those that changed. An issue that one was converted from goes, as a transferred one does."""
        # Also for those that are stored already, since the Action learns of the discussion before the issue.
        lookalikes = self.database.query(discussions.issues_like, self.repository.id, found)
        converted = list(filter(self.remote.discussions.was_made_from, lookalikes))
        with self.database.write() as session:
            for number in converted:
                answers.pass_silence_on(session, self.repository.id, number, lookalikes[number])
                threads.delete_issue(session, self.repository, number)
            return {n for each in found for n in threads.save_discussion(session, self.repository, each).touched}

    def refresh_discussions(self, numbers: Collection[int]) -> bool:
        """Whether the store had to change. The numbers need not be stored, nor be those of discussions."""
        wanted, has_changed = sorted(numbers) if self.reads_discussions else [], False
        try:
            for start in range(0, len(wanted), MOST_AT_ONCE):
                has_changed |= self._refresh_batch(wanted[start : start + MOST_AT_ONCE])
        except NoDiscussions:
            # With the permission gone, nothing would ever tell of a deletion. One refused thread is not that.
            if not self.remote.discussions.are_readable():
                has_changed |= self.withdraw_discussions()
        return has_changed

    def withdraw_discussions(self) -> bool:
        """Whether there were any."""
        stored, _ = self.database.query(discussions.counts, self.repository.id)
        if stored or self.repository.discussions_cursor:
            self.database.commit(threads.withdraw_discussions, self.repository)
        return stored > 0

    def learn_roles(self, logins: Collection[str]) -> bool:
        """Asks about those whose role is not known. Whether any thread now reads differently."""
        if not (logins and self.remote.has_credentials):
            return False
        changed: list[int] = []
        for login in self.database.query(roles.unknown, self.repository.id, logins)[:MOST_ROLES_ASKED]:
            try:
                is_maintainer = self.remote.role(login) >= Role.TRIAGE
            except Forbidden:  # a token that may only read, so what was known stands
                is_maintainer = bool(self.database.query(roles.maintainers, self.repository.id, [login]))
            with self.database.write() as session:
                for numbers in issues.batches(roles.record(session, self.repository.id, login, is_maintainer)):
                    threads.update_comments_citing(session, self.repository, numbers)
                    changed += numbers
        return bool(changed)

    def refresh_settings(self) -> bool:
        """False if GitHub refuses to show the file. Only an absent file means the defaults: this one may say "off"."""
        return settings_files.refresh(self.database, self.repository, self.remote)

    def _refresh_batch(self, numbers: list[int]) -> bool:
        found = self.remote.discussions.numbered(numbers)
        not_shown = set(numbers) - {each.number for each in found}
        missing = self.database.query(discussions.among, self.repository.id, not_shown)
        gone = [number for number in missing if not self._is_brand_new(number)]
        for number in gone:
            self.delete_issue(number)
        return bool(self.save_discussions(found) or gone)

    def _is_brand_new(self, number: int) -> bool:
        filed_at = self.database.query(discussions.filed_at, self.repository.id, number)
        return filed_at is not None and now() - filed_at <= issues.LISTING_LAG
