"""Asks for what no webhook tells about recent comments: thumbs on them and their quotes, and their fixes' releases."""

from datetime import timedelta
from itertools import chain

from bot.clock import now
from bot.ingest.fixes import learn_fix
from bot.ingest.maintainers import heed_downvotes, quotes_in
from bot.ingest.marker import read_marker
from bot.ingest.mirror import Mirror
from bot.store import answers

WATCHED_FOR = timedelta(days=14)
MOST_WATCHED = 100
MOST_AWAITED_RELEASES = 20


def poll_reactions(mirror: Mirror) -> None:
    watched = mirror.database.query(answers.posted_since, mirror.repository.id, now() - WATCHED_FOR, MOST_WATCHED)
    for number, comment_id in {quote[:2] for answer in watched for quote in quotes_in(answer.posted_body)}:
        heed_downvotes(mirror, number, comment_id)
    leads = (marker.matches[:1] for answer in watched if (marker := read_marker(answer.posted_body)))
    for number in sorted(set(chain.from_iterable(leads)))[-MOST_AWAITED_RELEASES:]:
        learn_fix(mirror, number)
    for answer in watched:
        reactions = mirror.conversation(answer.number).reactions(answer.comment_id) if answer.comment_id else []
        pleased = {login for login, content in reactions if content in ("+1", "heart", "hooray", "rocket")}
        displeased = {login for login, content in reactions if content in ("-1", "confused")}
        if (len(pleased), len(displeased)) != (answer.upvotes, answer.downvotes):
            mirror.database.commit(answers.change, answer, upvotes=len(pleased), downvotes=len(displeased))
