"""Records from GitHub's JSON, as the REST API, a webhook or `gh --json` spells it."""

import hashlib
import re
import reprlib
import sys
from collections.abc import Mapping
from datetime import MAXYEAR, UTC, datetime
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    AliasChoices,
    AliasPath,
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    model_validator,
)

from training_data import links
from training_data.records import GHOST, UNKNOWN, Comment, Issue

# What the database's integer columns hold.
MAX_NUMBER = 2**31 - 1
MAX_ID = 2**63 - 1
# Anything earlier is a placeholder or a misread, such as a spreadsheet's day count taken for seconds.
EARLIEST_YEAR = 1980
GO_ZERO_TIME = "0001-01-01T00:00:00Z"  # how gh writes a missing time

_UPVOTES = ("+1", "heart", "hooray", "rocket", "THUMBS_UP", "HEART", "HOORAY", "ROCKET")
_DOWNVOTES = ("-1", "THUMBS_DOWN")
_COMMENT_ANCHOR = re.compile(r"#issuecomment-(\d{1,18})$")
_WEB_PAGE = re.compile(r"https?://(?!api\.)(?![^/]+/api/v3/)\S+", re.IGNORECASE)


class RecordError(ValueError):
    """The JSON is not an issue or a comment. The message names the field."""


def _storable(value: object) -> object:
    """JSON can spell NUL and half a surrogate pair. Databases refuse both."""
    if not isinstance(value, str):
        return value
    if not value.isascii():
        value = value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return value.replace("\0", "")


def _iso_time(value: object) -> object:
    """Other spellings are refused, because 01/02/2024 is two different days."""
    if not isinstance(value, str):
        return value
    try:
        return datetime.fromisoformat(value.upper().removesuffix("UTC").strip())
    except ValueError:
        raise ValueError("write the time as year-month-day, like 2024-01-31T09:30:00Z") from None


def _in_utc(moment: datetime) -> datetime:
    if not EARLIEST_YEAR <= moment.year < MAXYEAR:
        raise ValueError(f"no issue dates from the year {moment.year}")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _either(*names: str | AliasPath, default: object = None) -> Any:
    return Field(default, validation_alias=AliasChoices(*names))


_Text = Annotated[str, BeforeValidator(_storable)]
_Time = Annotated[datetime, BeforeValidator(_iso_time), AfterValidator(_in_utc)]
_Label = Annotated[_Text, BeforeValidator(lambda label: label.get("name") if isinstance(label, Mapping) else label)]
_Number = Annotated[int, Field(ge=0, le=MAX_NUMBER)]


class _Json(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, data: object) -> object:
        """Null, empty and missing all mean the same."""
        if not isinstance(data, Mapping):
            return data
        return {key: value for key, value in data.items() if value not in (None, "", GO_ZERO_TIME)}


class _User(_Json):
    login: _Text = GHOST
    type: str = "User"
    is_bot: bool = False


class _ReactionGroup(BaseModel):
    content: str
    count: _Number = _either(AliasPath("users", "totalCount"), AliasPath("reactors", "totalCount"), default=0)


class _Post(_Json):
    id: Annotated[int, Field(ge=0, le=MAX_ID)] | str | None = Field(None, union_mode="left_to_right")
    url: _Text = _either("html_url", "url", default="")
    body: _Text = ""
    user: Annotated[_User, BeforeValidator(lambda user: {"login": user} if isinstance(user, str) else user)] = _either(
        "user", "author", default=_User()
    )
    association: _Text = _either("author_association", "authorAssociation", default=UNKNOWN)
    created_at: _Time | None = _either("created_at", "createdAt")
    updated_at: _Time | None = _either("updated_at", "updatedAt")
    reactions: dict[str, object] = Field(default_factory=dict)
    reaction_groups: tuple[_ReactionGroup, ...] = _either("reactionGroups", default=())

    @property
    def database_id(self) -> int | None:
        """None for gh's node ids, which the REST API does not take."""
        return self.id if isinstance(self.id, int) else None

    @property
    def web_url(self) -> str:
        return self.url.strip() if _WEB_PAGE.fullmatch(self.url.strip()) else ""

    def votes(self, kinds: tuple[str, ...]) -> int:
        counts = [*map(self.reactions.get, kinds), *(g.count for g in self.reaction_groups if g.content in kinds)]
        return min(sum(count for count in counts if isinstance(count, int) and count > 0), MAX_NUMBER)

    def common_fields(self, created_at: datetime) -> dict[str, Any]:
        login = self.user.login
        if login.startswith("app/"):  # gh's spelling of an App
            login = f"{login.removeprefix('app/')}[bot]"
        return {
            "body": self.body,
            "author": sys.intern(login),
            "author_is_app": self.user.is_bot or self.user.type.lower() == "bot" or login.endswith("[bot]"),
            "association": sys.intern(self.association.upper()),
            "created_at": created_at,
            "upvotes": self.votes(_UPVOTES),
            "downvotes": self.votes(_DOWNVOTES),
        }


class _Comment(_Post):
    hidden: Annotated[bool, BeforeValidator(lambda flag: isinstance(flag, Mapping) or flag)] = _either(
        "isMinimized", "minimized", default=False
    )


class _Milestone(_Json):
    title: _Text | None = None
    closed_at: _Time | None = _either("closed_at", "closedAt")


class _Issue(_Post):
    number: _Number
    title: _Text = ""
    state: Annotated[Literal["open", "closed"] | None, BeforeValidator(_lower)] = None
    state_reason: Annotated[_Text | None, BeforeValidator(_lower)] = _either("state_reason", "stateReason")
    closed_at: _Time | None = _either("closed_at", "closedAt")
    closed_by: _Text | None = _either(AliasPath("closed_by", "login"))
    duplicate_of: _Number | None = None
    milestone: Annotated[_Milestone, BeforeValidator(lambda m: m if isinstance(m, Mapping) else {})] = _Milestone()
    locked: bool = False
    labels: tuple[_Label, ...] = ()
    # In the REST API, `comments` is only a count.
    comments: Annotated[tuple[_Comment, ...], BeforeValidator(lambda c: () if isinstance(c, int | float) else c)] = (
        _either("comment_data", "comments", default=())
    )


_Shape = TypeVar("_Shape", bound=_Post)


def is_pull_request(data: Mapping[str, Any]) -> bool:
    url = data.get("html_url") or data.get("url")
    return data.get("pull_request") not in (None, False, "") or (isinstance(url, str) and links.is_pull_request(url))


def parse_issue(data: Mapping[str, Any]) -> Issue:
    """Only `number` and the time of creation are essential. seenit's own comments are dropped."""
    raw = _validate(_Issue, data)
    created_at = _creation_time(raw)
    updated_at = raw.updated_at or raw.closed_at or created_at
    is_closed = raw.state == "closed" if raw.state else raw.closed_at is not None
    # An undated comment gets the latest time it can have, so that a backtest never sees it early.
    comments = (_comment(c, c.created_at or updated_at, raw.web_url, str(raw.number)) for c in raw.comments)
    by_id = {comment.id: comment for comment in comments if not comment.is_own}
    return Issue(
        **raw.common_fields(created_at),
        url=raw.web_url,
        updated_at=updated_at,
        number=raw.number,
        title=raw.title,
        id=raw.database_id,
        closed_at=(raw.closed_at or updated_at) if is_closed else None,
        closed_by=raw.closed_by if is_closed else None,
        state_reason=raw.state_reason,
        duplicate_of=raw.duplicate_of,
        milestone=raw.milestone.title,
        milestone_closed_at=raw.milestone.closed_at,
        locked=raw.locked,
        labels=raw.labels,
        comments=tuple(sorted(by_id.values(), key=lambda comment: comment.created_at)),
    )


def parse_comment(data: Mapping[str, Any], issue_url: str) -> Comment:
    raw = _validate(_Comment, data)
    return _comment(raw, _creation_time(raw), issue_url, issue_url)


def _comment(raw: _Comment, created_at: datetime, issue_url: str, thread: str) -> Comment:
    anchor = _COMMENT_ANCHOR.search(raw.web_url)
    comment_id = raw.database_id or (int(anchor[1]) if anchor else _stand_in_id(raw, thread))
    return Comment(
        **raw.common_fields(created_at),
        id=comment_id,
        url=raw.web_url or (issue_url and f"{issue_url}#issuecomment-{comment_id}"),
        updated_at=raw.updated_at or created_at,
        advice_edited_at=raw.updated_at if raw.updated_at and raw.updated_at > created_at else None,
        hidden=raw.hidden,
    )


def _stand_in_id(raw: _Comment, thread: str) -> int:
    """The same at every import, and negative so that it is never one of GitHub's."""
    identity = ascii((thread, raw.id or (raw.user.login, raw.created_at and raw.created_at.isoformat(), raw.body)))
    return -int.from_bytes(hashlib.blake2b(identity.encode(), digest_size=6).digest()) - 1


def _creation_time(raw: _Post) -> datetime:
    if raw.created_at is None:
        raise RecordError("created_at is missing")
    return raw.created_at


def _validate(shape: type[_Shape], data: Mapping[str, Any]) -> _Shape:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"])) or "the record"
        if first["type"] == "missing":
            raise RecordError(f"{field} is missing") from None
        advice = {"model_type": "expected an object", "tuple_type": "expected a list"}.get(first["type"], first["msg"])
        advice = advice.removeprefix("Value error, ").replace("Input should be", "expected")
        raise RecordError(f"{field} is {reprlib.repr(first['input'])}: {advice}") from None
