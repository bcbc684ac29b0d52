"""What an issue's job is given to work with: one repository, with its settings as they are now."""

from dataclasses import dataclass, replace

from bot.answering.searching import Searcher
from bot.github.remote import SETTINGS_PATH, Remote
from bot.ingest.mirror import Mirror
from bot.ingest.siblings import Siblings
from bot.learning.knowledge import Knowledge
from bot.store import answers
from bot.store.database import Database
from bot.store.tables import Repository

NOT_CHOSEN = "its category is not one of answer_discussions"


@dataclass(frozen=True, slots=True)
class Context:
    database: Database
    repository: Repository
    remote: Remote
    mirror: Mirror
    knowledge: Knowledge
    triager: Searcher
    siblings: Siblings
    dry_because: str | None  # why nothing may be written to GitHub
    may_explain: bool  # even when it runs dry only for want of its settings, it may say so to a maintainer who asks

    @property
    def is_still_reading(self) -> bool:
        return self.remote.has_credentials and not (self.repository.synced_at or self.repository.model_id)

    def within(self, number: int) -> "Context":
        """Outside the chosen categories, commands in a discussion only correct, unless seenit has a comment there."""
        discussion = self.knowledge.thread(number) if self.mirror.is_discussion(number) else None
        if discussion is None or self.repository.config.answers_in(discussion):
            return self
        answer = self.database.query(answers.find, self.repository.id, number)
        return self if answer and answer.comment_id else replace(self, dry_because=NOT_CHOSEN, may_explain=False)


def open_context(mirror: Mirror, knowledge: Knowledge, triager: Searcher, siblings: Siblings, dry_run: bool) -> Context:
    is_readable = not mirror.remote.has_credentials or mirror.refresh_settings()
    mode, unreadable = mirror.repository.config.mode, f"seenit is not allowed to read {SETTINGS_PATH}"
    reasons = {
        "SEENIT_DRY_RUN is set": dry_run,
        "there are no GitHub credentials": not mirror.remote.has_credentials,
        f"the mode is {mode}": mode in ("dry-run", "off"),
        unreadable: not is_readable,
    }
    dry_because = next((why for why, holds in reasons.items() if holds), None)
    may_explain = dry_because in (None, unreadable)
    return Context(
        mirror.database,
        mirror.repository,
        mirror.remote,
        mirror,
        knowledge,
        triager,
        siblings,
        dry_because,
        may_explain,
    )
