"""An issue and its comments, whatever they were read from. Times are aware and in UTC."""

import zlib
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

# Opens every comment that seenit posts, so that it finds its own comments and never learns from them.
OWN_COMMENT_PREFIX = "<!-- seenit:"

# The login that GitHub shows for a deleted account. Two posts by it need not share an author.
GHOST = "ghost"

# The association of a post from an export that does not say who is who.
UNKNOWN = ""
# The association that the store gives to someone whom GitHub shows as a stranger, but who has the triage role or more.
HAS_ROLE = "HAS_ROLE"
MAINTAINER_ASSOCIATIONS = frozenset({"OWNER", "MEMBER", "COLLABORATOR", HAS_ROLE})

ThreadKind = Literal["issue", "discussion"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Post:
    """What a report and a comment have in common."""

    url: str
    body: str = ""
    author: str = GHOST
    author_is_app: bool = False  # GitHub's type "Bot". Many bots run on ordinary accounts: see people.is_bot.
    association: str = UNKNOWN
    created_at: datetime
    updated_at: datetime
    advice_edited_at: datetime | None = None  # its last edit, but for those that are known to have kept its advice
    upvotes: int = 0  # +1, heart, hooray and rocket reactions
    downvotes: int = 0  # -1 reactions

    @property
    def by_maintainer(self) -> bool:
        return self.association in MAINTAINER_ASSOCIATIONS


@dataclass(frozen=True, slots=True, kw_only=True)
class Comment(Post):
    id: int
    hidden: bool = False
    reply_to: int | None = None  # in a discussion, the comment that it stands under

    @property
    def branch(self) -> int:
        """The id of the comment that it stands under, or else its own."""
        return self.reply_to or self.id

    @property
    def is_own(self) -> bool:
        return self.body.startswith(OWN_COMMENT_PREFIX)


@dataclass(frozen=True, slots=True, kw_only=True)
class AttachedError:
    """The likeliest failure in the files and gists that a reporter linked."""

    file: str  # its name, for showing
    text: str  # the message and its stack frames, masked
    is_crash: bool = False  # it is fatal, and ends its log
    posted_at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Issue(Post):
    """Or a discussion: a repository numbers the two together."""

    number: int
    title: str = ""
    id: int | None = None  # GitHub's own id, which some exports lack
    closed_at: datetime | None = None  # None exactly while the issue is open
    closed_by: str | None = None  # which many exports lack
    state_reason: str | None = None  # lower case, as in the REST API
    duplicate_of: int | None = None  # the original that GitHub's "close as duplicate" names
    milestone: str | None = None  # its title
    milestone_closed_at: datetime | None = None
    closing_pull_request: int | None = None
    release: str | None = None  # the tag of the first release that holds the commit which closed it
    released_at: datetime | None = None
    fix_checked_at: datetime | None = None  # when GitHub was last asked for those three
    locked: bool = False
    labels: tuple[str, ...] = ()
    kind: ThreadKind = "issue"
    category: str | None = None  # this and the next four are a discussion's
    category_slug: str | None = None
    answer_id: int | None = None  # the comment that is accepted as its answer
    accepted_at: datetime | None = None
    accepted_by: str | None = None
    comments: tuple[Comment, ...] = ()  # oldest first, without seenit's own
    attached: AttachedError | None = None  # only the store gives one

    @property
    def text_digest(self) -> str:
        return f"{zlib.crc32(ascii((self.title, self.body)).encode()):08x}"

    @property
    def is_open(self) -> bool:
        return self.closed_at is None

    @property
    def is_discussion(self) -> bool:
        return self.kind == "discussion"

    @property
    def accepted_answer(self) -> Comment | None:
        if self.answer_id is None:
            return None
        return next((comment for comment in self.comments if comment.id == self.answer_id), None)

    @property
    def is_candidate(self) -> bool:
        """Whether seenit may learn from it, and point to it."""
        return not self.is_discussion or self.accepted_answer is not None

    def comments_above(self, comment_id: int) -> list[Comment]:
        """Those that stood above it when it was written: in a discussion, in its own branch or at the top level."""
        for place, comment in enumerate(self.comments):
            if comment.id == comment_id:
                return [each for each in self.comments[:place] if comment.reply_to in (each.reply_to, each.id)]
        return []
