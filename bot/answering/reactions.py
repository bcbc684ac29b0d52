"""Reads the thumbs on recent comments, and on what they quote. GitHub sends no webhook for a reaction."""

from datetime import timedelta

from bot.clock import now
from bot.ingest.maintainers import heed_downvotes, quotes_in
from bot.ingest.mirror import Mirror
from bot.store import answers

WATCHED_FOR = timedelta(days=14)
MOST_WATCHED = 100


def poll_reactions(mirror: Mirror) -> None:
    watched = mirror.database.query(answers.posted_since, mirror.repository.id, now() - WATCHED_FOR, MOST_WATCHED)
    for number, comment_id in {quote[:2] for answer in watched for quote in quotes_in(answer.posted_body)}:
        heed_downvotes(mirror, number, comment_id)
    for answer in watched:
        reactions = mirror.remote.reactions(answer.comment_id) if answer.comment_id else []
        pleased = {login for login, content in reactions if content in ("+1", "heart", "hooray", "rocket")}
        displeased = {login for login, content in reactions if content in ("-1", "confused")}
        if (len(pleased), len(displeased)) != (answer.upvotes, answer.downvotes):
            mirror.database.commit(answers.change, answer, upvotes=len(pleased), downvotes=len(displeased))
