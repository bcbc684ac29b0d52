"""Which issues each comment rests on."""

from collections.abc import Collection, Mapping

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from bot.store.issues import batches
from bot.store.tables import Answer, Citation, StoredIssue

_ITS_ANSWER = (Answer.repository_id == Citation.repository_id) & (Answer.number == Citation.number)


def replace(session: Session, repository_id: int, number: int, sources: Collection[int]) -> None:
    key = {"repository_id": repository_id, "number": number}
    session.execute(delete(Citation).filter_by(**key))
    session.add_all(Citation(**key, source=source) for source in set(sources))


def citing(session: Session, repository_id: int, sources: Collection[int], *, silent_too: bool = False) -> set[int]:
    """The issues whose comments name or quote any of `sources`."""
    query = select(Citation.number).filter_by(repository_id=repository_id).where(Citation.source.in_(sources))
    return set(
        session.scalars(query if silent_too else query.join(Answer, _ITS_ANSWER).where(Answer.body.is_not(None)))
    )


def still_open(session: Session, repository_id: int, sources: Collection[int]) -> set[int]:
    """Those of `citing` that are open."""
    are_open = select(StoredIssue.number).filter_by(repository_id=repository_id, closed_at=None)
    return set(session.scalars(are_open.where(StoredIssue.number.in_(citing(session, repository_id, sources)))))


def of(session: Session, repository_id: int, sources: Collection[int]) -> list[Citation]:
    query = select(Citation).filter_by(repository_id=repository_id).join(Answer, _ITS_ANSWER)
    query = query.where(Answer.body.is_not(None))
    return [row for batch in batches(sources) for row in session.scalars(query.where(Citation.source.in_(batch)))]


def record_checked(session: Session, checked: Collection[Citation], digests: Mapping[int, str]) -> None:
    for each in checked:
        key = {"repository_id": each.repository_id, "source": each.source, "number": each.number}
        session.execute(update(Citation).filter_by(**key).values(digest=digests[each.source]))
