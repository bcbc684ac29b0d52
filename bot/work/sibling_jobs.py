"""The jobs that look after a repository's siblings."""

from contextlib import suppress
from datetime import timedelta

from bot.clock import now
from bot.github.errors import Forbidden, IssuesOff, NotFound, Unavailable
from bot.ingest.mirror import Mirror
from bot.ingest.sibling_sync import copy_everything, numbers_in, read_again, sources_of, without_webhooks
from bot.ingest.siblings import Siblings
from bot.ingest.sync import OnPage
from bot.store import answers, jobs
from bot.store import siblings as links
from bot.store.tables import Repository

RETRAIN_AFTER = timedelta(days=1)
MOST_SOURCES_REREAD = 20  # of the newest comments. Each costs up to three requests


def check_and_retract(siblings: Siblings) -> None:
    try:
        siblings.check()
    finally:  # one sibling's outage must not keep another's words up
        retract(siblings)


def retract(siblings: Siblings) -> None:
    """Queues every comment that names a repository which is not searched, or not under that name any more."""
    allowed = {each.repository.name_key for each in siblings.searched()}
    with siblings.database.write() as session:
        for answer in reversed(links.answers_naming_any(session, siblings.home.id)):
            if {each.repository for each in (*sources_of(answer.posted_body), *sources_of(answer.body))} - allowed:
                jobs.add(session, "issue", siblings.home, answer.number)


def sync_siblings(siblings: Siblings, on_page: OnPage) -> None:
    outages = []
    for mirror in without_webhooks(siblings):
        try:
            with suppress(IssuesOff, NotFound, Forbidden):  # the next check tells whether it is lost
                _copy(mirror, siblings.home, on_page)
        except Unavailable as outage:  # the others are still copied
            outages.append(outage)
    reread_sources(siblings)
    for each in siblings.searched():
        siblings.database.commit(links.ask_searchers_to_follow, each.repository.id)
    if outages:
        raise outages[0]


def _copy(mirror: Mirror, home: Repository, on_page: OnPage) -> None:
    sibling, is_first = mirror.repository, mirror.repository.synced_at is None
    copy_everything(mirror, on_page)
    with mirror.database.write() as session:
        if sibling.is_guest and (not sibling.trained_at or now() - sibling.trained_at > RETRAIN_AFTER):
            jobs.add(session, "retrain", sibling)
        # Issues filed during the first copy were compared with only a part of it.
        for number in sorted(answers.lately_silent(session, home.id)) if is_first else ():
            jobs.add(session, "issue", home, number)


def reread_sources(siblings: Siblings) -> None:
    """No list shows what has been deleted or hidden."""
    naming = siblings.database.query(links.answers_naming_any, siblings.home.id)
    sources = list(dict.fromkeys(each for answer in naming for each in sources_of(answer.posted_body)))
    for sibling in siblings.searched():
        if not sibling.repository.switched_on_at:
            with suppress(Unavailable):  # they are read again within the hour
                read_again(siblings.mirror(sibling.repository), numbers_in(sibling, sources[:MOST_SOURCES_REREAD]))
