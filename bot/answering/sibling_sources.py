"""Asks GitHub about the siblings that a comment rests on: whether they may be named, and what they say now."""

from contextlib import suppress

from bot.answering.context import Context
from bot.github.errors import Forbidden, IssuesOff, Unavailable
from bot.ingest.fixes import learn_fix
from bot.ingest.maintainers import heed_downvotes, learn_deciding_roles
from bot.ingest.sibling_sync import numbers_in, read_what_is_lacking, sources_of
from bot.store import issues
from bot.store.siblings import Sibling
from bot.store.tables import Answer
from models.verdict import Verdict


def prepare_siblings(context: Context, answer: Answer | None) -> None:
    """Before anything is drafted. What a comment names must be stored, or it would be taken out."""
    if not context.remote.has_credentials or context.repository.config.mode == "off":
        return
    with suppress(Unavailable):  # GitHub is asked again before anything from a sibling is posted
        context.siblings.check()
    if sources := sources_of(answer.posted_body if answer else None):
        for sibling in context.siblings.searched():
            read_what_is_lacking(context.siblings.mirror(sibling.repository), numbers_in(sibling, sources))


class SiblingSources:
    """For the drafts of one comment, so that each source is read once."""

    def __init__(self, context: Context, answer: Answer) -> None:
        self._context, self._read = context, set[str]()
        self._posted = {each.repository for each in sources_of(answer.posted_body)}

    def have_changed(self, verdict: Verdict) -> bool:
        """Call it last. If it says no, GitHub's latest word was that every sibling in the verdict may be named."""
        named = {match.repository.lower() for match in verdict.shown if match.repository}
        found = [self._context.siblings.named(name) for name in sorted(named)]
        return any(each is None or self._has_changed(each, verdict) for each in found)

    def _has_changed(self, sibling: Sibling, verdict: Verdict) -> bool:
        try:
            return self._has_news(sibling, verdict) or self._context.siblings.check(only=[sibling.repository.id])
        except Unavailable:
            if not verdict.listed or not self._posted.isdisjoint(sibling.names):
                raise  # it is worth waiting for
        except (IssuesOff, Forbidden):
            pass
        self._context.triager.pass_over(sibling.repository)
        return True

    def _has_news(self, sibling: Sibling, verdict: Verdict) -> bool:
        mirror, name = self._context.siblings.mirror(sibling.repository), sibling.repository.name
        leads = [each for each in verdict.shown if each.repository == name and each.label not in self._read]
        quotes = [
            each for each in verdict.sibling_workarounds if each.repository == name and each.url not in self._read
        ]
        self._read.update([*(each.label for each in leads), *(each.url for each in quotes)])
        quoted = {each.number for each in quotes}
        numbers = sorted(quoted.union(each.number for each in leads))
        changed = [mirror.refresh_issue(number) for number in numbers]
        changed += [mirror.refresh_comments(number) for number in sorted(quoted)]
        changed += [learn_fix(mirror, each.number) for each in leads]
        changed += [heed_downvotes(mirror, each.number, each.comment_id) for each in quotes if each.downvoted]
        if sibling.repository.switched_on_at:  # elsewhere, GitHub does not tell seenit who has which role
            threads = mirror.database.query(issues.threads, sibling.repository.id, numbers)
            changed.append(mirror.learn_roles({login for each in quotes for login in each.may_vouch}))
            changed.append(learn_deciding_roles(mirror, threads))
        return any(changed)
