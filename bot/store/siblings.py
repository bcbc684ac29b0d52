"""Which other repositories each one may search, as GitHub last answered, and the comments that name them."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import delete, or_, select, update
from sqlalchemy.orm import Session, defer

from bot.store import jobs
from bot.store.database import upsert
from bot.store.tables import Answer, Repository, SiblingLink
from training_data.records import OWN_COMMENT_PREFIX


@dataclass(frozen=True, slots=True)
class Sibling:
    repository: Repository
    names: frozenset[str]  # in lower case: its present one, and those from before a rename
    followed_revision: int = 0


def searched_by(session: Session, home: Repository) -> list[Sibling]:
    """In the order of `also_search`. One that GitHub has not been asked about is not among them."""
    if not home.config.also_search:
        return []
    links = {link.name: link for link in links_of(session, home.id)}
    wanted = (links.get(name.lower()) for name in home.config.also_search)
    revisions = {link.sibling_id: link.followed_revision for link in wanted if link and link.sibling_id}
    stored = list(filter(None, (session.get(Repository, each) for each in revisions)))
    in_use = {each.name_key for each in (home, *stored)}
    return [
        Sibling(each, frozenset({*each.former_names} - in_use | {each.name_key}), revisions[each.id]) for each in stored
    ]


def links_of(session: Session, repository_id: int) -> list[SiblingLink]:
    return list(session.scalars(select(SiblingLink).filter_by(repository_id=repository_id)))


def link(session: Session, home: Repository, name: str, sibling: Repository | None) -> None:
    """With no `sibling`, the name may not be searched."""
    key = {"repository_id": home.id, "name": name.lower()}
    state = {"sibling_id": sibling and sibling.id, "followed_revision": 0}
    insert = upsert(session, SiblingLink).values(key | state)
    session.execute(insert.on_conflict_do_update(index_elements=list(key), set_=state))


def unlink(session: Session, home: Repository, names: Collection[str]) -> None:
    session.execute(delete(SiblingLink).filter_by(repository_id=home.id).where(SiblingLink.name.in_(names)))


def record_followed(session: Session, home: Repository, sibling: Repository) -> None:
    between = update(SiblingLink).filter_by(repository_id=home.id, sibling_id=sibling.id)
    session.execute(between.values(followed_revision=sibling.revision))


def ask_searchers_to_follow(session: Session, sibling_id: int) -> None:
    revision = select(Repository.revision).filter_by(id=sibling_id).scalar_subquery()
    behind = select(SiblingLink.repository_id).filter_by(sibling_id=sibling_id)
    for home in _switched_on(session, session.scalars(behind.where(SiblingLink.followed_revision < revision)).all()):
        jobs.add(session, "follow", home, urgency=jobs.Urgency.FOLLOW)


def doubt(session: Session, repository: Repository) -> None:
    """It has changed its name, its owner or who may see it, or is leaving. All who are concerned ask GitHub again."""
    is_concerned = or_(SiblingLink.repository_id == repository.id, SiblingLink.sibling_id == repository.id)
    names_it = SiblingLink.name == repository.name_key
    concerned = session.scalars(select(SiblingLink.repository_id).where(is_concerned | names_it)).all()
    for home in _switched_on(session, concerned):
        jobs.add(session, "check_siblings", home)


def suspend(session: Session, repository: Repository, *, is_private_now: bool) -> None:
    """What its new visibility may forbid is not searched until GitHub says yes again, even if GitHub is slow to."""
    side = SiblingLink.sibling_id if is_private_now else SiblingLink.repository_id
    session.execute(update(SiblingLink).where(side == repository.id).values(sibling_id=None))


def drop_unsearched_guests(session: Session) -> None:
    searched = select(SiblingLink.sibling_id).where(SiblingLink.sibling_id.is_not(None))
    session.execute(delete(Repository).where(Repository.is_guest, Repository.id.not_in(searched)))


def answers_naming_any(session: Session, repository_id: int) -> list[Answer]:
    """Those whose comment or draft may list a sibling's issue, newest first. Its marker says which."""
    mention = f"%{OWN_COMMENT_PREFIX}siblings %"
    ours = select(Answer).filter_by(repository_id=repository_id).options(defer(Answer.verdict))
    naming = ours.where(Answer.posted_body.like(mention) | Answer.body.like(mention))
    return list(session.scalars(naming.order_by(Answer.number.desc())))


def _switched_on(session: Session, ids: Collection[int]) -> list[Repository]:
    query = select(Repository).where(Repository.id.in_(ids), Repository.switched_on_at.is_not(None))
    return list(session.scalars(query.order_by(Repository.id)))
