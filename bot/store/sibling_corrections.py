"""What a repository's people have said of its siblings' issues. It counts at home, and changes nothing over there."""

from typing import Literal

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from bot.store import issues, jobs
from bot.store.corrections import MARKS, PAGES
from bot.store.tables import Answer, Correction, Repository
from models.siblings import SiblingCorrections
from training_data.sibling_links import Reference

Kind = Literal["sibling_duplicate", "sibling_distinct"]


def load(session: Session, repository_id: int) -> SiblingCorrections:
    ours = select(Correction).filter_by(repository_id=repository_id).where(Correction.kind.startswith("sibling_"))
    rows = session.scalars(ours).all()
    marks, withdrawals, bans = (
        [row for row in rows if row.kind == kind] for kind in ("sibling_duplicate", "sibling_distinct", "sibling_ban")
    )
    banned = (row.target.partition(" ") for row in bans)
    return SiblingCorrections(
        duplicates={row.number: Reference.parse(row.target) for row in marks},
        by_reporter=frozenset(row.number for row in marks if row.by_reporter),
        distinct=frozenset((row.number, Reference.parse(row.target)) for row in withdrawals),
        banned=frozenset((Reference.parse(issue), int(comment) if comment else None) for issue, _, comment in banned),
    )


def record(
    session: Session,
    repository_id: int,
    kind: Kind,
    number: int,
    other: Reference,
    author: str,
    *,
    closed_the_issue: bool = False,
    by_reporter: bool = False,
) -> None:
    """As at home, the latest word stands, and a second /duplicate corrects the first."""
    issues.touch(session, repository_id, [number])
    earlier = delete(Correction).filter_by(repository_id=repository_id, number=number)
    session.execute(earlier.filter_by(target=str(other)))
    if kind == "sibling_duplicate":
        session.execute(earlier.where(Correction.kind.in_(MARKS), Correction.author != PAGES))
    key = {"repository_id": repository_id, "kind": kind, "number": number, "target": str(other)}
    session.add(Correction(**key, author=author, closed_the_issue=closed_the_issue, by_reporter=by_reporter))


def ban(session: Session, home: Repository, issue: Reference, comment_id: int | None, author: str) -> None:
    """The post is quoted no more at home, and goes from the comments that do."""
    target = f"{issue} {comment_id or ''}"
    session.merge(Correction(repository_id=home.id, kind="sibling_ban", number=0, target=target, author=author))
    quoting = select(Answer.number).filter_by(repository_id=home.id).where(Answer.body.icontains(f"[{issue}]"))
    jobs.add_edits(session, home, session.scalars(quoting).all())
