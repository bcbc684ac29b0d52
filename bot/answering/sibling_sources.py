"""Asks GitHub about the siblings that a comment rests on: whether they may be named, and what they say now."""

from contextlib import suppress

from bot.answering.context import Context
from bot.answering.wording import known_issues_in, lines_from
from bot.github.errors import Forbidden, IssuesOff, NotFound, Unavailable
from bot.ingest.fixes import learn_fix
from bot.ingest.maintainers import heed_downvotes, learn_deciding_roles
from bot.ingest.sibling_sync import numbers_in, read_what_is_lacking, sources_of
from bot.store import issues
from bot.store.siblings import Sibling
from bot.store.tables import Answer
from models.verdict import Verdict
from training_data.records import Issue


def prepare_siblings(context: Context, answer: Answer | None, *, is_mere_edit: bool) -> None:
    """Before anything is drafted. What a comment names must be stored, or it would be taken out."""
    if not context.remote.has_credentials or context.repository.config.mode == "off":
        return
    if not is_mere_edit or (answer and _must_retract(context, answer)):  # edits come by the hundred
        with suppress(Unavailable):  # GitHub is asked again before anything from a sibling is posted
            context.siblings.check()
    if not (answer and (sources := sources_of(answer.posted_body))):
        return
    for sibling in context.siblings.searched():
        try:
            with context.siblings.reading(sibling.repository):
                read_what_is_lacking(context.siblings.mirror(sibling.repository), numbers_in(sibling, sources))
        except Unavailable:
            if not _must_retract(context, answer):
                raise


def _must_retract(context: Context, answer: Answer) -> bool:
    """Whether the comment shows a sibling that is no longer searched. Then no other is waited for."""
    return not all(context.siblings.named(each.repository) for each in sources_of(answer.posted_body))


class SiblingSources:
    """For the drafts of one comment, so that each source is read once."""

    def __init__(self, context: Context, issue: Issue, answer: Answer) -> None:
        self._context, self._issue, self._answer, self._read = context, issue, answer, set[str]()

    def have_changed(self, verdict: Verdict) -> bool:
        """Call it last. If it says no, GitHub's latest word was that every sibling in the verdict may be named."""
        siblings = self._context.siblings
        names = sorted({match.repository for match in verdict.shown if match.repository})
        if any(each is None or self._has_changed(each, verdict) for each in map(siblings.named, names)):
            return True
        return not all(map(siblings.named, names))  # another worker may have had a no meanwhile

    def _has_changed(self, sibling: Sibling, verdict: Verdict) -> bool:
        siblings, theirs = self._context.siblings, sibling.repository
        try:
            with siblings.reading(theirs), suppress(IssuesOff, Forbidden, NotFound):
                return self._has_news(sibling, verdict) or siblings.check(only=[theirs.id])
        except Unavailable:
            if set(lines_from(theirs.name, verdict)) <= set((self._answer.posted_body or "").splitlines()):
                return False  # the edit tells nothing of it that is not there already
            if self._is_worth_waiting_for(sibling, verdict):
                raise
        self._context.triager.pass_over(theirs)
        return True

    def _is_worth_waiting_for(self, sibling: Sibling, verdict: Verdict) -> bool:
        """Without it, the comment would lose a match for good, or have nothing to say."""
        if _must_retract(self._context, self._answer):
            return False
        is_all = all(match.repository == sibling.repository.name for match in verdict.shown)
        is_all = is_all and not known_issues_in(self._issue, self._context.repository.config)
        return is_all or bool(numbers_in(sibling, sources_of(self._answer.posted_body)))

    def _has_news(self, sibling: Sibling, verdict: Verdict) -> bool:
        mirror, name = self._context.siblings.mirror(sibling.repository), sibling.repository.name
        leads = [each for each in verdict.shown if each.repository == name and each.label not in self._read]
        quotes = [
            each for each in verdict.sibling_workarounds if each.repository == name and each.url not in self._read
        ]
        self._read.update([*(each.label for each in leads), *(each.url for each in quotes)])
        quoted = {each.number for each in quotes}
        numbers = sorted(quoted.union(each.number for each in leads))
        changed = [mirror.refresh_issue(number, heed_not_found=True) for number in numbers]
        changed += [mirror.refresh_comments(number) for number in sorted(quoted)]
        changed += [learn_fix(mirror, each.number) for each in leads]
        changed += [heed_downvotes(mirror, each.number, each.comment_id) for each in quotes if each.downvoted]
        if sibling.repository.switched_on_at:  # elsewhere, GitHub does not tell seenit who has which role
            threads = mirror.database.query(issues.threads, sibling.repository.id, numbers)
            changed.append(mirror.learn_roles({login for each in quotes for login in each.may_vouch}))
            changed.append(learn_deciding_roles(mirror, threads))
        return any(changed)
