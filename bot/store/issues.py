"""Issues and comments. Newer states win, in whatever order they arrive, and what is deleted stays deleted."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import Table, bindparam, delete, func, select, update
from sqlalchemy.orm import Session

from bot.clock import now
from bot.store import jobs
from bot.store.database import Database, upsert
from bot.store.tables import Attachment, Base, Correction, KnownRole, Repository, StoredIssue
from models.workarounds.edits import keeps_the_advice
from training_data.records import HAS_ROLE, AttachedError, Comment, Issue, Post, ThreadKind

BATCH = 200
# GitHub's lists can lag this far behind its clock.
LISTING_LAG = timedelta(minutes=1)
_LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)

_ISSUES, _COMMENTS = Base.metadata.tables["issues"], Base.metadata.tables["comments"]
_ISSUE_FIELDS = [each.name for each in fields(Issue) if each.name not in ("comments", "attached")]
_COMMENT_FIELDS = [each.name for each in fields(Comment)]
_FIX_FIELDS = ("closing_pull_request", "release", "released_at", "fix_checked_at")  # no payload has them
_MAINTAINERS = select(KnownRole.login).filter_by(repository_id=bindparam("id"), is_maintainer=True)
_ATTACHED = select(Attachment.number, Attachment.posted_at, Attachment.error).where(
    Attachment.repository_id == bindparam("id"),
    Attachment.number.in_(bindparam("numbers", expanding=True)),
    Attachment.error.is_not(None),
)

T = TypeVar("T")
P = TypeVar("P", bound=Post)


@dataclass(slots=True)
class Changes:
    touched: set[int] = field(default_factory=set)  # the issues whose threads changed in any way
    rewritten: set[int] = field(default_factory=set)  # those where text that might be quoted changed or went
    edited: list[tuple[int, Comment]] = field(default_factory=list)  # comments whose text changed, by issue
    added: list[tuple[int, Comment]] = field(default_factory=list)
    earlier_reports: list[Issue] = field(default_factory=list)  # those that were edited, as they stood before
    readvised: list[Post] = field(default_factory=list)  # the posts whose advice was edited
    deleted: list[tuple[int, Comment]] = field(default_factory=list)


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, BATCH)):
        yield batch


def save(
    session: Session, repository_id: int, issues: Sequence[Issue] = (), comments: Sequence[tuple[int, Comment]] = ()
) -> Changes:
    """Stores the issues with the comments that they carry, and further comments by their issue's number."""
    lock(session, repository_id)
    changes = Changes()
    _save_issues(session, repository_id, issues, changes)
    carried = [(issue.number, comment) for issue in issues for comment in issue.comments]
    _save_comments(session, repository_id, [*carried, *comments], changes)
    touch(session, repository_id, changes.touched)
    return changes


def save_thread(
    session: Session,
    repository_id: int,
    number: int,
    comments: Sequence[Comment],
    hidden: Collection[int] | None,
    opening: Issue | None = None,
) -> Changes:
    """Makes a thread what GitHub has just said it is. `hidden` is None if GitHub was not asked about that."""
    reports = [replace(opening, comments=())] if opening else []
    changes = save(session, repository_id, reports, [(number, comment) for comment in comments])
    present = {comment.id for comment in comments}
    for stored in _comments_of(session, repository_id, [number])[number]:
        where = {"repository_id": repository_id, "number": number, "id": stored.id}
        if stored.id not in present and now() - stored.created_at > LISTING_LAG:
            session.execute(delete(_COMMENTS).filter_by(**where))
            changes.deleted.append((number, stored))
        elif stored.id in present and hidden is not None and stored.hidden != (stored.id in hidden):
            session.execute(update(_COMMENTS).filter_by(**where).values(hidden=not stored.hidden))
        else:
            continue
        changes.touched.add(number)
        changes.rewritten.add(number)
    touch(session, repository_id, changes.rewritten)
    return changes


def delete_issue(
    session: Session, repository_id: int, number: int, kind: ThreadKind = "issue", *, for_good: bool = True
) -> None:
    lock(session, repository_id)
    empty = Issue(number=number, url="", kind=kind, created_at=now(), updated_at=now() if for_good else _LONG_AGO)
    _write(session, _ISSUES, [_issue_row(repository_id, empty) | {"deleted": True}])
    for table in (_COMMENTS, Attachment):
        session.execute(delete(table).filter_by(repository_id=repository_id, number=number))
    touch(session, repository_id, [number])


def delete_comment(session: Session, repository_id: int, number: int, comment: Comment) -> Changes:
    lock(session, repository_id)
    empty = Comment(id=comment.id, url="", created_at=now(), updated_at=now())
    _write(session, _COMMENTS, [_comment_row(repository_id, number, empty) | {"deleted": True}])
    touch(session, repository_id, [number])
    return Changes({number}, {number}, deleted=[(number, comment)])


def thread(database: Database, repository_id: int, number: int) -> Issue | None:
    return next(iter(database.query(threads, repository_id, [number])), None)


def threads(session: Session, repository_id: int, numbers: Collection[int]) -> list[Issue]:
    rows = _rows(session, _ISSUES, repository_id, numbers)
    comments = _comments_of(session, repository_id, numbers)
    attached = _attached_errors(session, repository_id, numbers)
    found = [_issue(row, comments[row["number"]], attached.get(row["number"])) for row in rows if not row["deleted"]]
    hidden_maintainers = set(session.connection().scalars(_MAINTAINERS, {"id": repository_id}))
    return [_with_roles(issue, hidden_maintainers) for issue in found] if hidden_maintainers else found


def history(database: Database, repository_id: int) -> Iterator[Issue]:
    """Every issue and answered discussion, read in short transactions so that no more than a batch is in memory."""
    for batch in batches(database.query(changed_since, repository_id, -1)):
        yield from (each for each in database.query(threads, repository_id, batch) if each.is_candidate)


def changed_since(session: Session, repository_id: int, revision: int) -> list[int]:
    changed = select(StoredIssue.number).filter_by(repository_id=repository_id).where(StoredIssue.revision > revision)
    return sorted(session.scalars(changed))


def updated_since(
    session: Session, repository_id: int, since: datetime | None, filed_by: datetime | None
) -> list[tuple[int, datetime]]:
    """Each issue's number and time of update, oldest update first."""
    query = select(StoredIssue.number, StoredIssue.updated_at)
    query = query.filter_by(repository_id=repository_id, kind="issue", deleted=False)
    query = query.where(StoredIssue.updated_at >= since) if since else query
    query = query.where(StoredIssue.created_at <= filed_by) if filed_by else query
    return [(number, at) for number, at in session.execute(query.order_by(StoredIssue.updated_at, StoredIssue.number))]


def count(session: Session, repository_id: int) -> int:
    stored = select(func.count()).select_from(StoredIssue).filter_by(repository_id=repository_id, deleted=False)
    return session.scalar(stored.filter_by(kind="issue")) or 0


def first_filed(session: Session, repository_id: int) -> datetime | None:
    first = select(func.min(StoredIssue.created_at)).filter_by(repository_id=repository_id, deleted=False)
    return session.scalar(first)


def _save_issues(session: Session, repository_id: int, issues: Sequence[Issue], changes: Changes) -> None:
    rows = {row["number"]: row for row in _rows(session, _ISSUES, repository_id, [i.number for i in issues])}
    fresh: dict[int, Issue] = {}
    for issue in issues:
        row = rows.get(issue.number)
        if row and _is_superseded(row, issue):
            row = None
        if row and (row["deleted"] or row["kind"] != issue.kind):
            continue
        old = fresh.get(issue.number) or (_issue(row) if row else None)
        if old and _is_stale(issue, old):
            continue
        issue = replace(issue, comments=())
        if old:
            issue = _as_edited(_with_what_was_learned(issue, old), old.body, old.advice_edited_at, changes)
            if issue.text_digest != old.text_digest:
                changes.earlier_reports.append(old)
            if (issue.text_digest, issue.answer_id) != (old.text_digest, old.answer_id):
                changes.rewritten.add(issue.number)
            if issue.is_open and not old.is_open:
                said = delete(Correction).filter_by(repository_id=repository_id, number=issue.number)
                session.execute(said.where(Correction.kind.in_(["duplicate", "sibling_duplicate"])))
        if issue != old:
            fresh[issue.number] = issue
    _write(session, _ISSUES, [_issue_row(repository_id, issue) for issue in fresh.values()])
    changes.touched.update(fresh)


def _is_superseded(row: dict[str, Any], issue: Issue) -> bool:
    """An issue may keep its number when it is converted. A thread that has changed since its deletion still exists."""
    if row["kind"] != issue.kind:
        return issue.is_discussion
    return bool(row["deleted"] and issue.updated_at > row["updated_at"] + LISTING_LAG)


def _with_what_was_learned(issue: Issue, old: Issue) -> Issue:
    """The REST API never names the original, so what GraphQL said stands for as long as the closing does."""
    issue = replace(issue, id=issue.id or old.id)
    if old.closed_at != issue.closed_at:
        return issue
    original, closer = issue.duplicate_of or old.duplicate_of, issue.closed_by or old.closed_by
    return replace(issue, duplicate_of=original, closed_by=closer, **{name: getattr(old, name) for name in _FIX_FIELDS})


def _is_stale(issue: Issue, stored: Issue) -> bool:
    """GitHub's clock has whole seconds. Within one, a state that never was closed came before the closing."""
    if issue.updated_at == stored.updated_at:
        return issue.is_open and not stored.is_open and issue.state_reason != "reopened"
    return issue.updated_at < stored.updated_at


def _save_comments(session: Session, repository_id: int, comments: list[tuple[int, Comment]], changes: Changes) -> None:
    numbers = {number for number, _ in comments}
    gone = {row["number"] for row in _rows(session, _ISSUES, repository_id, numbers) if row["deleted"]}
    rows = {(row["number"], row["id"]): row for row in _rows(session, _COMMENTS, repository_id, numbers)}
    fresh = {}
    for number, comment in comments:
        old = rows.get((number, comment.id))
        if number in gone or comment.is_own or (old and (old["deleted"] or old["updated_at"] > comment.updated_at)):
            continue
        if old:
            comment = _as_edited(comment, old["body"], old["advice_edited_at"], changes)
        else:
            changes.added.append((number, comment))
        row = _comment_row(repository_id, number, comment)
        row["hidden"] |= bool(old and old["hidden"])  # the REST API does not say
        if row != old:
            fresh[number, comment.id] = row
            changes.touched.add(number)
        if old and old["body"] != comment.body:
            changes.rewritten.add(number)
            changes.edited.append((number, comment))
    _write(session, _COMMENTS, list(fresh.values()))


def _as_edited(post: P, old_body: str, advice_edited_at: datetime | None, changes: Changes) -> P:
    """GitHub does not say what an edit changed, so it is compared with what was stored."""
    if post.body != old_body and not keeps_the_advice(old_body, post.body, post.url):
        advice_edited_at = post.updated_at
        changes.readvised.append(post)
    return replace(post, advice_edited_at=advice_edited_at)


def _with_roles(issue: Issue, maintainers: set[str]) -> Issue:
    def with_role(post: P) -> P:
        return replace(post, association=HAS_ROLE) if post.author in maintainers and not post.by_maintainer else post

    return replace(with_role(issue), comments=tuple(map(with_role, issue.comments)))


def lock(session: Session, repository_id: int) -> None:
    """Writers of one repository take turns, so revisions become visible in order."""
    session.execute(select(Repository.id).filter_by(id=repository_id).with_for_update(key_share=True))


def touch(session: Session, repository_id: int, numbers: Collection[int]) -> None:
    """Has models read these issues again, and the comments that rest on them checked."""
    if numbers:
        bump = update(Repository).filter_by(id=repository_id).values(revision=Repository.revision + 1)
        revision = session.scalar(bump.returning(Repository.revision))
        if (repository := session.get(Repository, repository_id)) and repository.switched_on_at:
            jobs.add(session, "follow", repository, urgency=jobs.Urgency.FOLLOW)
        touched = update(_ISSUES).filter_by(repository_id=repository_id).where(_ISSUES.c.number.in_(numbers))
        session.execute(touched.values(revision=revision))


def _rows(session: Session, table: Table, repository_id: int, numbers: Collection[int]) -> list[dict[str, Any]]:
    if not numbers:
        return []
    query = select(table).filter_by(repository_id=repository_id).where(table.c.number.in_(numbers))
    result = session.connection().execute(query.order_by(table.c.number))
    columns = list(result.keys())
    return [dict(zip(columns, row, strict=True)) for row in result]


def _write(session: Session, table: Table, rows: list[dict[str, Any]]) -> None:
    if rows:
        insert = upsert(session, table)
        replacement = {column.name: insert.excluded[column.name] for column in table.c if not column.primary_key}
        session.execute(insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=replacement), rows)


def _comments_of(session: Session, repository_id: int, numbers: Collection[int]) -> Mapping[int, list[Comment]]:
    comments = defaultdict(list)
    for row in sorted(_rows(session, _COMMENTS, repository_id, numbers), key=lambda r: (r["created_at"], r["id"])):
        if not row["deleted"]:
            comments[row["number"]].append(Comment(**{name: row[name] for name in _COMMENT_FIELDS}))
    return comments


def _attached_errors(session: Session, repository_id: int, numbers: Collection[int]) -> dict[int, AttachedError]:
    """Of an issue's files, the newest post's count, and of those the likeliest failure."""
    rows = session.connection().execute(_ATTACHED, {"id": repository_id, "numbers": list(numbers)})
    files = [(number, posted_at, error) for number, posted_at, error in rows if error]
    best_last = sorted(files, key=lambda file: (file[1], file[2]["standing"], file[2]["file"]))
    return {
        number: AttachedError(file=error["file"], text=error["text"], is_crash=error["is_crash"], posted_at=posted_at)
        for number, posted_at, error in best_last
    }


def _issue(row: dict[str, Any], comments: Iterable[Comment] = (), attached: AttachedError | None = None) -> Issue:
    values: dict[str, Any] = {name: row[name] for name in _ISSUE_FIELDS} | {"labels": tuple(row["labels"])}
    return Issue(**values, comments=tuple(comments), attached=attached)


def _issue_row(repository_id: int, issue: Issue) -> dict[str, Any]:
    values = {name: getattr(issue, name) for name in _ISSUE_FIELDS}
    return values | {"repository_id": repository_id, "deleted": False, "revision": 0}


def _comment_row(repository_id: int, number: int, comment: Comment) -> dict[str, Any]:
    values = {name: getattr(comment, name) for name in _COMMENT_FIELDS}
    return values | {"repository_id": repository_id, "number": number, "deleted": False}
