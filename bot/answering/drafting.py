"""Works out what an issue's comment should say now."""

from dataclasses import dataclass, replace
from functools import partial

from bot.answering.asking import ask_for_the_error, is_the_question
from bot.answering.context import Context
from bot.answering.sibling_sources import SiblingSources
from bot.answering.silence import is_asking_again, reason_not_to_start
from bot.answering.wording import render_comment, render_workaround
from bot.ingest.fixes import learn_fix
from bot.ingest.maintainers import heed_downvotes, learn_deciding_roles
from bot.ingest.marker import Marker, read_marker
from bot.store import answers
from bot.store.answer_states import SILENCE, State
from bot.store.tables import Answer
from models.request import Purpose, Request
from models.safe_markdown import block_quote, link
from models.verdict import Verdict, Workaround
from training_data.records import Issue
from training_data.standing import may_have_hidden_role

JUDGED = "it was judged on the pages, which never starts a comment"
STILL_READING = "seenit is still reading this repository, and will look again"


@dataclass(frozen=True, slots=True)
class Draft:
    verdict: Verdict
    body: str | None
    silence: str | None


def draft(context: Context, issue: Issue, answer: Answer) -> Draft:
    said, repository = what_was_said(context, answer), context.repository
    posted = _with_set_aside(context, issue, answer, read_marker(said))
    sure = posted.found_here if posted and not posted.unsure else []
    is_unasked_start = not posted and answer.state != State.REQUESTED
    reason = SILENCE.get(answer.state) or (is_unasked_start and reason_not_to_start(context, issue, answer))

    def triage(purpose: Purpose) -> Verdict:
        request = Request(purpose, posted.found_here if posted else (), partial(_may_quote, said, purpose))
        elsewhere = posted.found_elsewhere if posted else ()
        verdict = context.triager.triage(issue, request, may_ask=not reason, keep=sure, posted_elsewhere=elsewhere)
        # Only what a comment lists is found again, and wiped, when a sibling is lost.
        verdict = replace(verdict, sibling_matches=tuple(each for each in verdict.shown if each.repository))
        return replace(verdict, unsure=posted.unsure) if posted and purpose is Purpose.UPDATE else verdict

    # Only /similar, the reporter's edit or their new error opens the question again.
    if answer.state == State.REQUESTED:
        verdict = triage(Purpose.INSIST)
    elif not posted or posted.text_digest != issue.text_digest or (issue.attached and is_the_question(said)):
        verdict = triage(Purpose.ANSWER)
    elif not (is_asking_again(issue, answer) and (verdict := triage(Purpose.ANSWER)).shown):
        verdict = triage(Purpose.UPDATE)
    body = None if reason else render_comment(issue, verdict, repository.config)
    if not (reason or body):
        body = ask_for_the_error(context, issue, answer, verdict, said)
    if body and is_unasked_start and is_held_back(answer):
        reason = JUDGED
    if reason:
        return Draft(verdict.silenced(reason), None, reason)
    silence = STILL_READING if context.is_still_reading else verdict.silence
    return Draft(verdict, body, None if body else silence)


def checked_draft(context: Context, issue: Issue, answer: Answer) -> Draft:
    """A draft whose every source GitHub has just vouched for. One that has changed may bring in another."""
    seen_issues: set[int] = set()
    seen_threads: set[int] = set()
    seen_votes: set[str] = set()
    siblings, current = SiblingSources(context, issue, answer), draft(context, issue, answer)
    while current.body and current.body != answer.posted_body:
        quoted = {workaround.number for workaround in current.verdict.workarounds}
        named = quoted | {match.number for match in current.verdict.listed}
        changed = [context.mirror.refresh_issue(number) for number in sorted(named - seen_issues)]
        changed += [context.mirror.refresh_comments(number) for number in sorted(quoted - seen_threads)]
        changed += [learn_fix(context.mirror, m.number) for m in current.verdict.listed if m.number not in seen_issues]
        changed.append(_ask_about_people(context, issue, current.verdict, named - seen_issues))
        for workaround in current.verdict.workarounds:
            if workaround.downvoted and workaround.url not in seen_votes:
                seen_votes.add(workaround.url)
                changed.append(heed_downvotes(context.mirror, workaround.number, workaround.comment_id))
        seen_issues |= named
        seen_threads |= quoted
        if not (any(changed) or siblings.have_changed(current.verdict)):
            break
        issue = context.knowledge.thread(issue.number) or issue
        current = draft(context, issue, answer)
    return current


def what_was_said(context: Context, answer: Answer) -> str | None:
    return (answer.body if _is_only_a_draft(context, answer) else None) or answer.posted_body


def is_held_back(answer: Answer) -> bool:
    """A choice on the pages never leads to a new comment. /similar and the reporter's new error still may."""
    is_asked = answer.state == State.REQUESTED or answer.new_error_at
    return answer.judged and answer.comment_id is None and not is_asked


def _is_only_a_draft(context: Context, answer: Answer) -> bool:
    """Then the draft stands for the comment."""
    return bool(context.dry_because) or is_held_back(answer)


def _with_set_aside(context: Context, issue: Issue, answer: Answer, posted: Marker | None) -> Marker | None:
    """A match that was rejected on the pages keeps its place, so it is listed again once nothing withdraws it."""
    if not posted and answer.set_aside and _is_only_a_draft(context, answer):
        verdict = answers.verdict_of(answer)
        posted = Marker([], issue.text_digest, unsure=bool(verdict and verdict.unsure))
    return posted and posted._replace(matches=list(dict.fromkeys([*posted.matches, *answer.set_aside])))


def _ask_about_people(context: Context, issue: Issue, verdict: Verdict, named: set[int]) -> bool:
    """Those who may have answered the issue, vouched for a quote, marked a match or warned of its advice."""
    logins = {comment.author for comment in issue.comments if may_have_hidden_role(comment)} - {issue.author}
    logins.update(login for workaround in verdict.workarounds for login in workaround.may_vouch)
    threads = list(filter(None, map(context.knowledge.thread, named)))
    return context.mirror.learn_roles(logins) | learn_deciding_roles(context.mirror, threads)


def _may_quote(posted_body: str | None, purpose: Purpose, workaround: Workaround) -> bool:
    """People have read a posted comment and trust it, so it gains only words that someone has stood behind."""
    if not posted_body or workaround.is_backed or block_quote(workaround.text) in posted_body:
        return True
    if workaround.unchecked and render_workaround(workaround) in posted_body:  # a notice holds none of those words
        return True
    source = link(workaround.label, workaround.url)
    is_mild_edit = f"{source}**" in posted_body and not workaround.caution
    return not workaround.lapsed and (purpose is not Purpose.UPDATE or is_mild_edit)
