"""Makes GitHub show an issue's one comment. Every step is safe to repeat, wherever the last attempt died."""

from contextlib import suppress
from typing import Any

import structlog

from bot.answering.context import Visit
from bot.answering.drafting import Draft, checked_draft, draft
from bot.answering.sources import refresh_issue, store_comments
from bot.answering.wording import read_marker
from bot.github import Forbidden, NotFound, Rejected
from bot.store import answers
from bot.store.tables import Answer, now
from training_data.records import Comment

log = structlog.get_logger(__name__)


def answer_issue(visit: Visit, number: int) -> None:
    answer, issue = _answer(visit, number), visit.thread(number)
    if answer is None or issue is None:
        return
    if visit.config.mode == "off":
        _change(visit, answer, silence="the mode is off")
        return
    intended = draft(visit, issue, answer)
    if not visit.dry_because and (intended.body != answer.posted_body or answer.in_doubt):
        refresh_issue(visit, number)
        if visit.thread(number) is None:
            return
        look_for_comment(visit, answer)
        intended = checked_draft(visit, visit.thread(number) or issue, answer)
    silence = intended.silence or (visit.dry_because and f"this is a dry run, because {visit.dry_because}")
    with visit.service.database.write() as session:
        answers.record_verdict(session, answer, intended.verdict, intended.body)
        answers.change(session, answer, silence=silence)
    if not visit.dry_because:
        _publish(visit, answer, intended)
        _label(visit, answer)
    if answer.requested:
        _change(visit, answer, requested=False, dismissed=None if intended.body else answer.dismissed)
    log.info("answered", issue=number, comment=answer.comment_id, silence=answer.silence)


def look_for_comment(visit: Visit, answer: Answer) -> None:
    """Takes GitHub's word for which comment is there. A post that seemed to fail may have worked."""
    try:
        thread = visit.remote.comments(answer.number)
    except NotFound:
        if answer.in_doubt or answer.comment_id:
            raise
        return
    store_comments(visit, answer.number, thread)
    ours = [comment for comment in thread if read_marker(comment.body) and visit.remote.is_mine(comment)]
    if ours:
        _record_posted(visit, answer, ours[0])
        for extra in ours[1:] if not visit.dry_because else ():
            visit.remote.delete_comment(extra.id)
    elif answer.comment_id not in (None, answer.removed_id):
        with visit.service.database.write() as session:
            answers.dismiss(session, answer, answers.DELETED)
    else:
        _change(visit, answer, comment_id=None, posted_body=None)


def _publish(visit: Visit, answer: Answer, intended: Draft) -> None:
    if intended.body and answer.comment_id is None:
        _create(visit, answer, intended.body)
    elif intended.body and answer.comment_id and intended.body != answer.posted_body:
        _change(visit, answer, in_doubt=True)
        visit.remote.edit_comment(answer.comment_id, intended.body)
        _change(visit, answer, posted_body=intended.body)
    elif not intended.body and answer.comment_id:
        _change(visit, answer, in_doubt=True, removed_id=answer.comment_id)
        visit.remote.delete_comment(answer.comment_id)
        _change(visit, answer, comment_id=None, posted_body=None)
    listed = {number for match in intended.verdict.listed for number in match.group} if answer.comment_id else set()
    if answer.in_doubt or not listed <= set(answer.ever_listed):
        _change(visit, answer, in_doubt=False, ever_listed=sorted(listed.union(answer.ever_listed)))


def _create(visit: Visit, answer: Answer, body: str) -> None:
    was_tried = answer.in_doubt
    _change(visit, answer, in_doubt=True)
    try:
        _record_posted(visit, answer, visit.remote.create_comment(answer.number, body))
    except Forbidden:
        refresh_issue(visit, answer.number)
        if not ((issue := visit.thread(answer.number)) and issue.locked):
            raise
        _change(visit, answer, silence="the issue is locked")
    if was_tried:  # an earlier post that timed out may have landed since we looked
        look_for_comment(visit, answer)


def _label(visit: Visit, answer: Answer) -> None:
    posted = read_marker(answer.posted_body or "")
    is_earned = posted is not None and bool(posted.matches) and not posted.unsure
    if is_earned and visit.config.label and answer.label is None:
        with suppress(Rejected):  # a name that GitHub refuses costs the label only
            visit.remote.add_label(answer.number, visit.config.label)
        _change(visit, answer, label=visit.config.label)
    elif not is_earned and answer.label:
        visit.remote.remove_label(answer.number, answer.label)
        _change(visit, answer, label=None)


def _record_posted(visit: Visit, answer: Answer, comment: Comment) -> None:
    _change(visit, answer, comment_id=comment.id, posted_body=comment.body, posted_at=answer.posted_at or now())


def _answer(visit: Visit, number: int) -> Answer | None:
    with visit.service.database.read() as session:
        return answers.find(session, visit.repository.id, number)


def _change(visit: Visit, answer: Answer, **values: Any) -> None:
    with visit.service.database.write() as session:
        answers.change(session, answer, **values)
