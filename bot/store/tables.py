"""The schema. A change here needs a migration in migrations/versions, and a test holds the two together."""

from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Annotated, Any, ClassVar

from sqlalchemy import (
    JSON,
    BigInteger,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from bot.clock import now
from bot.settings.repository import UNTIL_MENDED, Config, parse_config


class UtcTime(TypeDecorator[datetime]):
    """SQLite has no time zones, so both databases hold UTC without one."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Base(DeclarativeBase):
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        datetime: UtcTime,
        str: Text,
        dict[str, Any]: JSON(none_as_null=True),
        list[str]: JSON,
        list[int]: JSON,
        list[float]: JSON,
        list[list[int]]: JSON,
        list[dict[str, Any]]: JSON,
    }


Key = Annotated[int, mapped_column(primary_key=True)]
Big = Annotated[int, mapped_column(BigInteger)]
RepositoryId = Annotated[int, mapped_column(ForeignKey("repositories.id", ondelete="CASCADE"))]
_NEVER_REUSE_IDS = {"sqlite_autoincrement": True}


@lru_cache(maxsize=64)
def _config(own: str, shared: str) -> Config:
    return parse_config(own).over(parse_config(shared))


class Repository(Base):
    __tablename__ = "repositories"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[Key]
    name: Mapped[str]
    name_key: Mapped[str] = mapped_column(unique=True)  # the name in lower case
    github_id: Mapped[Big | None] = mapped_column(unique=True)
    installation_id: Mapped[Big | None]
    revision: Mapped[int] = mapped_column(default=0)  # counts changes to its issues, so that a model can catch up
    followed_revision: Mapped[int] = mapped_column(server_default="0")  # up to which its comments are known to be true
    linked_revision: Mapped[int] = mapped_column(server_default="-1")  # up to which its attached files are listed
    switched_on_at: Mapped[datetime | None]  # its first webhook
    issues_cursor: Mapped[datetime | None]
    comments_cursor: Mapped[datetime | None]
    threads_cursor: Mapped[datetime | None]  # while the comments are being read one thread at a time
    discussions_cursor: Mapped[datetime | None]
    discussions_after: Mapped[str | None]  # GitHub's name for the place at which a pass through them stopped
    discussions_pass_at: Mapped[datetime | None]  # what the cursor becomes when that pass ends
    synced_at: Mapped[datetime | None]
    trained_at: Mapped[datetime | None]
    model_id: Mapped[int | None]  # the model in use
    settings_text: Mapped[str | None]  # the last good .github/seenit.yml, which is empty if there is no such file
    shared_settings_text: Mapped[str | None]  # the same, from its owner's .github repository
    settings_error: Mapped[str | None]
    is_guest: Mapped[bool] = mapped_column(server_default=false())  # stored only because another repository searches it
    former_names: Mapped[list[str]] = mapped_column(server_default="[]")  # in lower case

    @property
    def account(self) -> str:
        """Whose rate limits its requests count against."""
        return str(self.installation_id or "token")

    @property
    def config(self) -> Config:
        """The last good settings. A file that was never good may be trying to say "off", so it is not the defaults."""
        config = _config(self.settings_text or "", self.shared_settings_text or "")
        if self.settings_text is None and self.settings_error:
            return Config(mode="commands-only" if config.mode == "comment" else config.mode)  # its owner's may say less
        return config

    @property
    def has_a_file_that_was_never_good(self) -> bool:
        return bool(self.settings_error) and (self.settings_text is None or self.shared_settings_text == UNTIL_MENDED)


class SiblingLink(Base):
    """A name in a repository's `also_search`, and what GitHub last said of it."""

    __tablename__ = "sibling_links"

    repository_id: Mapped[RepositoryId] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)  # in lower case
    # None unless it may be searched.
    sibling_id: Mapped[int | None] = mapped_column(ForeignKey("repositories.id", ondelete="SET NULL"))
    followed_revision: Mapped[int]  # the sibling's, up to which the comments that name it are known to be true


class _Post(Base):
    __abstract__ = True

    repository_id: Mapped[RepositoryId] = mapped_column(primary_key=True, sort_order=-1)
    deleted: Mapped[bool] = mapped_column(default=False)  # the emptied row keeps a late event from restoring it
    url: Mapped[str]
    body: Mapped[str]
    author: Mapped[str]
    author_is_app: Mapped[bool]
    association: Mapped[str]
    created_at: Mapped[datetime]
    updated_at: Mapped[datetime]
    advice_edited_at: Mapped[datetime | None]
    upvotes: Mapped[int]
    downvotes: Mapped[int]


class StoredIssue(_Post):
    __tablename__ = "issues"
    __table_args__ = (Index("issues_by_revision", "repository_id", "revision"),)

    number: Mapped[Key]
    revision: Mapped[int]
    judged_revision: Mapped[int | None]  # the last that came of a choice on the pages
    id: Mapped[Big | None]
    title: Mapped[str]
    closed_at: Mapped[datetime | None]
    closed_by: Mapped[str | None]
    state_reason: Mapped[str | None]
    duplicate_of: Mapped[int | None]
    milestone: Mapped[str | None]
    milestone_closed_at: Mapped[datetime | None]
    closing_pull_request: Mapped[int | None]
    release: Mapped[str | None]
    released_at: Mapped[datetime | None]
    fix_checked_at: Mapped[datetime | None]
    locked: Mapped[bool]
    labels: Mapped[list[str]]
    kind: Mapped[str] = mapped_column(server_default="issue")  # or discussion
    category: Mapped[str | None]
    category_slug: Mapped[str | None]
    answer_id: Mapped[Big | None]
    accepted_at: Mapped[datetime | None]
    accepted_by: Mapped[str | None]


class StoredComment(_Post):
    __tablename__ = "comments"

    number: Mapped[Key]
    id: Mapped[Big] = mapped_column(primary_key=True)
    hidden: Mapped[bool]
    reply_to: Mapped[Big | None]


class Attachment(Base):
    """A file or gist that a reporter linked. Of its text, only masked errors are kept."""

    __tablename__ = "attachments"

    repository_id: Mapped[RepositoryId] = mapped_column(primary_key=True)
    number: Mapped[Key]
    url: Mapped[str] = mapped_column(primary_key=True)
    posted_at: Mapped[datetime]
    is_news: Mapped[bool]  # it was added to an open issue, which its error may open again to an answer
    is_settled: Mapped[bool] = mapped_column(default=False)  # read, or given up
    tries: Mapped[int] = mapped_column(default=0)  # that failed
    tried_at: Mapped[datetime | None]
    problem: Mapped[str | None]  # why it is not read
    seen: Mapped[list[list[int]]] = mapped_column(default=list)  # a `background.Seen` for each error, likeliest first
    excerpts: Mapped[list[dict[str, Any]]] = mapped_column(default=list)  # the file and text of each
    chosen: Mapped[int | None]  # the place of the first that is not background
    error: Mapped[dict[str, Any] | None]  # that one, ready for the issue's record


class Answer(Base):
    """What seenit said on an issue, or means to say, or why it said nothing."""

    __tablename__ = "answers"

    repository_id: Mapped[RepositoryId] = mapped_column(primary_key=True)
    number: Mapped[Key]
    created_at: Mapped[datetime] = mapped_column(default=now, index=True)
    state: Mapped[str] = mapped_column(server_default="unseen")  # see answer_states.py
    resumes: Mapped[str | None]  # the state to go back to, while it is requested or muted
    new_error_at: Mapped[datetime | None]  # when the reporter brought an error that is yet to be looked up
    verdict: Mapped[dict[str, Any] | None]
    body: Mapped[str | None]  # the intended comment
    silence: Mapped[str | None]  # why it is not on GitHub
    comment_id: Mapped[Big | None]
    posted_body: Mapped[str | None]
    posted_at: Mapped[datetime | None]
    in_doubt: Mapped[bool] = mapped_column(default=False)  # GitHub may hold something other than what is recorded
    removed_id: Mapped[Big | None]  # the comment that seenit itself took down
    strays: Mapped[list[int]] = mapped_column(server_default="[]")  # comments of seenit's that may be one too many
    ever_listed: Mapped[list[int]] = mapped_column(default=list)  # the groups of all posted or drafted matches
    judged: Mapped[bool] = mapped_column(server_default=false())  # on the pages, so no comment is started unasked
    set_aside: Mapped[list[int]] = mapped_column(server_default="[]")  # rejected there, and listed again on Undo
    label: Mapped[str | None]
    upvotes: Mapped[int] = mapped_column(default=0)
    downvotes: Mapped[int] = mapped_column(default=0)


class Citation(Base):
    """The comment on `number` names or quotes the issue `source`, and follows its changes."""

    __tablename__ = "citations"

    repository_id: Mapped[RepositoryId] = mapped_column(primary_key=True)
    source: Mapped[Key]
    number: Mapped[Key]
    digest: Mapped[str | None]  # of how the source's problem stood when the comment was last found true


class Correction(Base):
    __tablename__ = "corrections"

    repository_id: Mapped[RepositoryId] = mapped_column(primary_key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)  # see corrections.Kind
    number: Mapped[Key]
    target: Mapped[str] = mapped_column(primary_key=True)  # an issue's number or a post's address
    text: Mapped[str | None]
    closed_the_issue: Mapped[bool] = mapped_column(default=False)
    by_reporter: Mapped[bool] = mapped_column(server_default=false())  # who has no role in the repository
    author: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
    replaced: Mapped[list[dict[str, Any]]] = mapped_column(server_default="[]")  # for Undo, oldest first


class Alert(Base):
    """A problem that the maintainers should look at now. It holds no issue text."""

    __tablename__ = "alerts"

    repository_id: Mapped[RepositoryId] = mapped_column(primary_key=True)
    lead: Mapped[Key]
    kind: Mapped[str] = mapped_column(primary_key=True)  # see alerts.KINDS
    people: Mapped[int]  # who reported it
    began_at: Mapped[datetime]
    lapses_at: Mapped[datetime]
    regression_of: Mapped[int | None]
    reports: Mapped[list[int]]  # by which the problem is found again when its lead changes or goes
    labelled: Mapped[list[int]]  # the leads whose label has been seen to


class KnownRole(Base):
    """What GitHub last said of someone whose posts do not show their role."""

    __tablename__ = "roles"

    repository_id: Mapped[RepositoryId] = mapped_column(primary_key=True)
    login: Mapped[str] = mapped_column(primary_key=True)
    is_maintainer: Mapped[bool]
    checked_at: Mapped[datetime]


class GivenCommand(Base):
    """A slash command that someone gave."""

    __tablename__ = "orders"
    __table_args__ = (UniqueConstraint("repository_id", "number", "comment_id", "digest", name="orders_once"),)

    id: Mapped[Key]
    repository_id: Mapped[RepositoryId]
    number: Mapped[int]
    comment_id: Mapped[Big]
    digest: Mapped[str]
    name: Mapped[str]
    argument: Mapped[str]
    author: Mapped[str]
    given_at: Mapped[datetime]
    quiet: Mapped[bool]  # found in an old thread: it corrects the model and touches nothing on GitHub
    state: Mapped[str] = mapped_column(default="new")  # new, waiting, ran or done
    succeeded: Mapped[bool] = mapped_column(default=False)
    reply: Mapped[str | None]
    replied_at: Mapped[datetime | None]


class StoredModel(Base):
    __tablename__ = "models"
    __table_args__ = _NEVER_REUSE_IDS

    id: Mapped[Key]
    repository_id: Mapped[RepositoryId] = mapped_column(index=True)
    version: Mapped[int]
    created_at: Mapped[datetime] = mapped_column(default=now)
    revision: Mapped[int]  # of the repository, when training began
    state: Mapped[str]  # saving, kept or refused
    reason: Mapped[str]
    figures: Mapped[dict[str, Any]]


class ModelPart(Base):
    __tablename__ = "model_parts"

    model_id: Mapped[int] = mapped_column(ForeignKey("models.id", ondelete="CASCADE"), primary_key=True)
    position: Mapped[Key]
    data: Mapped[bytes]


class Job(Base):
    """Work that must be done, webhook deliveries included. Whoever holds a job is the only one working on its key."""

    __tablename__ = "jobs"
    __table_args__ = (Index("jobs_due", "state", "lane", "run_at"),)

    id: Mapped[Key]
    key: Mapped[str] = mapped_column(unique=True)
    kind: Mapped[str]
    lane: Mapped[str]
    urgency: Mapped[int] = mapped_column(server_default="0")  # see jobs.Urgency
    repository_id: Mapped[RepositoryId | None] = mapped_column(index=True)
    account: Mapped[str | None]
    payload: Mapped[dict[str, Any]]
    delivery: Mapped[str | None]  # the webhook that caused it
    state: Mapped[str]  # pending, done or parked
    generation: Mapped[int]  # goes up when it is asked for again, perhaps while it runs
    attempts: Mapped[int]
    outages: Mapped[int] = mapped_column(server_default="0")  # those of the attempts that met one
    run_at: Mapped[datetime]
    published_at: Mapped[datetime | None]  # when the broker was given a message that no worker has taken yet
    holder: Mapped[str | None]
    held_until: Mapped[datetime | None]
    error: Mapped[str | None]


class Account(Base):
    """An installation, or the token, and where it stands with GitHub's limits."""

    __tablename__ = "accounts"

    name: Mapped[str] = mapped_column(primary_key=True)
    paused_until: Mapped[datetime]
    writes: Mapped[list[float]]  # the times of the last hour's


class SignInAttempt(Base):
    __tablename__ = "sign_in_attempts"

    id: Mapped[Key]
    address: Mapped[str]
    at: Mapped[datetime] = mapped_column(default=now)


class Secret(Base):
    __tablename__ = "secrets"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]


class SignIn(Base):
    """A session on the pages. A cookie opens them only while its row is here."""

    __tablename__ = "sign_ins"

    digest: Mapped[str] = mapped_column(primary_key=True)  # of the cookie's token
    at: Mapped[datetime] = mapped_column(default=now)


class Departure(Base):
    """All that is kept of a forgotten repository or installation, so that a late event cannot bring it back."""

    __tablename__ = "departures"

    kind: Mapped[str] = mapped_column(primary_key=True)  # repository or installation
    github_id: Mapped[Big] = mapped_column(primary_key=True)
    reason: Mapped[str]  # forgotten, removed or deleted
    at: Mapped[datetime]


class ActionCache(Base):
    """How the Action masked its copy of a repository, and how far it has looked for deletions."""

    __tablename__ = "action_caches"

    repository_id: Mapped[RepositoryId] = mapped_column(primary_key=True)
    masking: Mapped[str]
    discussion_checked: Mapped[int | None]  # the number that it has come down to
    issues_cursor: Mapped[datetime | None]
    comments_cursor: Mapped[datetime | None]


class Opinion(Base):
    """The second opinion on whether `number` repeats `other`, as the two read then."""

    __tablename__ = "opinions"
    __table_args__ = (Index("opinions_by_issue", "repository_id", "number"),)

    digest: Mapped[str] = mapped_column(primary_key=True)  # of the question, and of who was asked
    repository_id: Mapped[RepositoryId | None]  # None for an export
    number: Mapped[int]
    other: Mapped[int]
    same: Mapped[bool]
    at: Mapped[datetime]


class ReviewerDay(Base):
    """A service's requests for a second opinion on one day, in UTC."""

    __tablename__ = "reviewer_days"

    day: Mapped[date] = mapped_column(primary_key=True)
    requests: Mapped[int]
    unanswered: Mapped[int]
    trouble: Mapped[str | None]  # why the latest question got no answer
    noted_at: Mapped[datetime]


class Ruling(Base):
    """A maintainer confirmed or rejected seenit's comment on an issue. It is derived from marks and corrections."""

    __tablename__ = "rulings"

    repository_id: Mapped[RepositoryId] = mapped_column(primary_key=True)
    number: Mapped[Key]
    confirmed: Mapped[bool]
    answered_at: Mapped[datetime]
