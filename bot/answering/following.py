"""Keeps comments true: finds those that a change to their problem has outdated, and queues their edits."""

from dataclasses import replace

from bot.answering.alerts import update_alerts
from bot.answering.asking import is_the_question
from bot.answering.context import Context
from bot.answering.drafting import draft, what_was_said
from bot.answering.rulings import note_rulings
from bot.answering.wording import without_tallies
from bot.ingest.fixes import learn_fix
from bot.ingest.maintainers import quotes_in, sibling_quotes_in
from bot.ingest.sibling_sync import numbers_in, sources_of
from bot.store import answers, choices, citations, issues, jobs, repositories, siblings
from bot.store.siblings import Sibling

MOST_CHECKED = 500  # comments for one change, newest first
MOST_FIXES_ASKED = 5


def follow_changes(context: Context) -> None:
    database, repository = context.database, context.repository
    if context.is_still_reading or repository.config.mode == "off":
        return
    for sibling in context.siblings.searched():
        _follow_sibling(context, sibling)
    revision = repository.revision
    changed = database.query(issues.changed_since, repository.id, repository.followed_revision)
    note_rulings(context, changed)
    related = set(context.knowledge.reports_with(changed))
    cited = database.query(citations.of, repository.id, related)
    sources = {each.source for each in cited}
    for number in sorted(sources.intersection(changed), reverse=True)[:MOST_FIXES_ASKED]:
        learn_fix(context.mirror, number)
    with context.knowledge.problems() as problems:
        digests = problems.digests(sources)
    doubted = [each for each in cited if each.source in digests and each.digest != digests[each.source]]
    numbers = {each.number for each in doubted} | database.query(answers.with_comment, repository.id, changed)
    checked = set(sorted(numbers)[-MOST_CHECKED:])
    outdated = [number for number in checked if _is_outdated(context, number)]
    # Webhooks come in any order, so a report may have been answered before an earlier one was known.
    silent = database.query(answers.lately_silent, repository.id) & related
    if judged := database.query(choices.last_changed_by_one, repository.id, repository.followed_revision):
        silent &= set(context.knowledge.reports_with(set(changed) - judged))  # a choice never leads to a comment
    overtaken = [number for number in sorted(silent) if number > changed[0] and _has_an_answer_now(context, number)]
    with database.write() as session:
        issues.lock(session, repository.id)
        jobs.add_edits(session, repository, outdated)
        for number in overtaken:
            jobs.add(session, "issue", repository, number)
        citations.record_checked(session, [each for each in doubted if each.number in checked], digests)
    update_alerts(context, changed)
    database.commit(repositories.change, repository, followed_revision=revision)


def _follow_sibling(context: Context, sibling: Sibling) -> None:
    database, theirs = context.database, replace(context.knowledge, repository=sibling.repository)
    if not (changed := database.query(issues.changed_since, sibling.repository.id, sibling.followed_revision)):
        return
    named = {
        answer.number: numbers_in(sibling, sources_of(answer.body))
        for answer in database.query(siblings.answers_naming_any, context.repository.id)
    }
    related = {*changed, *theirs.reports_with(changed)} if any(named.values()) else set()
    doubted = [number for number, sources in named.items() if sources & related][:MOST_CHECKED]
    outdated = [n for n in doubted if not all(map(theirs.thread, named[n])) or _is_outdated(context, n)]
    with database.write() as session:
        jobs.add_edits(session, context.repository, outdated)
        siblings.record_followed(session, context.repository, sibling.repository)


def _has_an_answer_now(context: Context, number: int) -> bool:
    answer = context.database.query(answers.find, context.repository.id, number)
    issue = context.knowledge.thread(number)
    return bool(answer and issue and draft(context, issue, answer).body)


def _is_outdated(context: Context, number: int) -> bool:
    """Decided from the store alone, so a comment that is still true costs no request."""
    answer = context.database.query(answers.find, context.repository.id, number)
    issue = context.knowledge.thread(number)
    if not (answer and issue and (said := what_was_said(context, answer))):
        return False
    body = draft(context, issue, answer).body or ""
    if issue.is_open or is_the_question(said):
        return without_tallies(body) != without_tallies(said)
    quotes = [text for _, _, text in (*quotes_in(said), *sibling_quotes_in(said))]
    return any(text not in body for text in quotes)  # advice that was warned of goes everywhere
