"""Counts the thumbs on recent comments. GitHub sends no webhook for a reaction."""

from datetime import timedelta

from sqlalchemy import select

from bot.github import Remote
from bot.service import Service
from bot.store import answers
from bot.store.tables import Answer, Repository, now

WATCHED_FOR = timedelta(days=14)
MOST_WATCHED = 100


def poll_reactions(service: Service, repository: Repository, remote: Remote) -> None:
    recent = select(Answer).filter_by(repository_id=repository.id).where(Answer.posted_at > now() - WATCHED_FOR)
    with service.database.read() as session:
        watched = session.scalars(recent.order_by(Answer.posted_at.desc()).limit(MOST_WATCHED)).all()
    for answer in watched:
        reactions = remote.reactions(answer.comment_id) if answer.comment_id else []
        pleased = {login for login, content in reactions if content in ("+1", "heart", "hooray", "rocket")}
        displeased = {login for login, content in reactions if content in ("-1", "confused")}
        if (len(pleased), len(displeased)) != (answer.upvotes, answer.downvotes):
            with service.database.write() as session:
                answers.change(session, answer, upvotes=len(pleased), downvotes=len(displeased))
