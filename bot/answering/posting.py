"""Makes GitHub show an issue's one comment. Every step is safe to repeat, wherever the last attempt died."""

from contextlib import nullcontext, suppress

import structlog

from bot.answering.context import Context
from bot.answering.drafting import JUDGED, Draft, checked_draft, draft, is_held_back
from bot.github.errors import Forbidden, NotFound, Rejected
from bot.ingest import threads
from bot.ingest.doubles import repeats_in
from bot.ingest.marker import read_marker
from bot.store import answers
from bot.store.answer_states import State, Transition
from bot.store.tables import Answer

log = structlog.get_logger(__name__)


def answer_issue(context: Context, number: int) -> Answer | None:
    answer = context.database.query(answers.find, context.repository.id, number)
    issue = context.knowledge.thread(number)
    if answer is None or issue is None:
        return None
    if context.repository.config.mode == "off":
        context.database.commit(answers.change, answer, silence="the mode is off")
        return answer
    intended = draft(context, issue, answer)
    may_write = intended.body != answer.posted_body and not is_held_back(answer)
    if not context.dry_because and (may_write or answer.in_doubt):
        context.mirror.refresh_issue(number)
        if context.knowledge.thread(number) is None:
            return None
        look_for_comment(context, answer)
        intended = checked_draft(context, context.knowledge.thread(number) or issue, answer)
    silence = intended.silence or (context.dry_because and f"this is a dry run, because {context.dry_because}")
    silence = silence or (JUDGED if is_held_back(answer) else None)
    context.database.commit(answers.record_verdict, answer, intended.verdict, intended.body, silence)
    if not context.dry_because:
        # A converted issue brings seenit's comment along, to where it may never have been allowed to write.
        with suppress(Forbidden) if context.repository.config.keeps_out_of(issue) else nullcontext():
            _publish(context, answer, intended)
        _label(context, answer)
    elif intended.body:
        context.database.commit(answers.record_draft, answer, _reports_listed(intended))
    if answer.set_aside:
        context.database.commit(answers.take_back, answer, _reports_listed(intended))
    if answer.new_error_at and not context.is_still_reading:
        context.database.commit(answers.settle_new_error, answer)
    if answer.state == State.REQUESTED:
        transition = Transition.SERVE_REQUEST if intended.body else Transition.DROP_REQUEST
        context.database.commit(answers.move, answer, transition)
    log.info("answered", issue=number, comment=answer.comment_id, silence=answer.silence)
    return answer


def look_for_comment(context: Context, answer: Answer) -> None:
    """Takes GitHub's word for which comment is there. A post that seemed to fail may have worked."""
    if context.mirror.is_withdrawn(answer.number):
        return
    try:
        thread = context.mirror.conversation(answer.number).comments()
    except NotFound:
        if answer.in_doubt or answer.comment_id:
            raise
        return
    context.database.commit(threads.save_thread, context.repository, answer.number, thread)
    ours = [comment for comment in thread if read_marker(comment.body) and context.remote.is_mine(comment)]
    if ours:
        context.database.commit(answers.record_comment, answer, ours[0].id, ours[0].body)
    elif answer.comment_id not in (None, answer.removed_id):
        context.database.commit(answers.lose_comment, answer)
    else:
        context.database.commit(answers.record_comment, answer, None, None)
    _remove_repeats(context, answer, repeats_in(thread, context.remote))


def _remove_repeats(context: Context, answer: Answer, repeats: list[int]) -> None:
    if repeats and not context.dry_because:
        context.database.commit(answers.note_strays, answer.repository_id, answer.number, repeats)  # in case one fails
        for comment_id in repeats:
            context.mirror.conversation(answer.number).delete_comment(comment_id)
    if repeats or answer.strays:
        context.database.commit(answers.settle_strays, answer, [*repeats, *answer.strays])


def _publish(context: Context, answer: Answer, intended: Draft) -> None:
    if intended.body and answer.comment_id is None and not is_held_back(answer):
        _create(context, answer, intended.body)
    elif intended.body and answer.comment_id and intended.body != answer.posted_body:
        context.database.commit(answers.begin_write, answer)
        context.mirror.conversation(answer.number).edit_comment(answer.comment_id, intended.body)
        context.database.commit(answers.record_comment, answer, answer.comment_id, intended.body)
    elif not intended.body and answer.comment_id:
        context.database.commit(answers.begin_write, answer, removing=True)
        context.mirror.conversation(answer.number).delete_comment(answer.comment_id)
        context.database.commit(answers.record_comment, answer, None, None)
    listed = _reports_listed(intended) if answer.comment_id else set()
    if answer.in_doubt or not listed <= set(answer.ever_listed):
        context.database.commit(answers.end_write, answer, listed)


def _reports_listed(intended: Draft) -> set[int]:
    return {number for match in intended.verdict.listed for number in match.group}


def _create(context: Context, answer: Answer, body: str) -> None:
    was_tried = answer.in_doubt
    context.database.commit(answers.begin_write, answer)
    try:
        comment = context.mirror.conversation(answer.number).create_comment(body)
        context.database.commit(answers.record_comment, answer, comment.id, comment.body)
    except Forbidden:
        context.mirror.refresh_issue(answer.number)
        if not ((issue := context.knowledge.thread(answer.number)) and issue.locked):
            raise
        context.database.commit(answers.change, answer, silence=f"the {issue.kind} is locked")
    if was_tried:  # an earlier post that timed out may have landed since we looked
        look_for_comment(context, answer)


def _label(context: Context, answer: Answer) -> None:
    if context.mirror.is_discussion(answer.number):
        return
    posted = read_marker(answer.posted_body)
    is_earned = posted is not None and bool(posted.matches or posted.siblings) and not posted.unsure
    if is_earned and context.repository.config.label and answer.label is None:
        with suppress(Rejected):  # a name that GitHub refuses costs the label only
            context.remote.add_label(answer.number, context.repository.config.label)
        context.database.commit(answers.change, answer, label=context.repository.config.label)
    elif not is_earned and answer.label:
        context.remote.remove_label(answer.number, answer.label)
        context.database.commit(answers.change, answer, label=None)
