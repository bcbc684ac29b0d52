"""One repository as the store has it, and the requests that bring a part of it up to date from GitHub."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from bot.github.errors import Forbidden, Gone, IsPullRequest, Moved, NotFound
from bot.github.remote import Remote
from bot.github.roles import Role
from bot.ingest import settings_files, threads
from bot.store import issues, roles
from bot.store.database import Database
from bot.store.tables import Repository
from training_data.records import Issue

MOST_ROLES_ASKED = 30  # at one time, since anyone can add a name to a thread


@dataclass(frozen=True, slots=True)
class Mirror:
    database: Database
    repository: Repository
    remote: Remote
    note_commands: Callable[..., None]  # `commands.running.note_commands`, from a package above this one

    def save(self, found: Sequence[Issue]) -> issues.Changes:
        return self.database.commit(threads.save, self.repository, found)

    def with_originals(self, found: Sequence[Issue]) -> list[Issue]:
        """Adds which issue each "closed as duplicate" names. Only GraphQL tells."""
        closed = (issue.number for issue in found if issue.state_reason == "duplicate" and not issue.is_open)
        originals = self.remote.duplicate_originals(closed)
        return [replace(issue, duplicate_of=originals.get(issue.number)) for issue in found]

    def delete_issue(self, number: int) -> None:
        self.database.commit(threads.delete_issue, self.repository, number)

    def refresh_issue(self, number: int) -> bool:
        """Whether the store had to change."""
        try:
            return bool(self.save([self.remote.issue(number)]).touched)
        except (Gone, Moved, IsPullRequest):
            self.delete_issue(number)
            return True
        except NotFound:  # GitHub also says this of an issue that its replicas have not seen yet
            return False

    def refresh_comments(self, number: int) -> bool:
        """Hiding and voting send no webhook, so this is how they become known."""
        with suppress(NotFound, Gone, Moved):
            comments = self.remote.comments(number)
            hidden = self.remote.hidden_comments(number) | {comment.id for comment in comments if comment.hidden}
            return bool(self.database.commit(threads.save_thread, self.repository, number, comments, hidden).touched)
        return False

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
