"""Works out what an issue's comment should say now."""

from dataclasses import dataclass, replace

from bot.answering.context import Context
from bot.answering.silence import reason_not_to_start
from bot.answering.wording import render_comment
from bot.ingest.marker import Marker, read_marker
from bot.store.answer_states import SILENCE, State
from bot.store.tables import Answer
from models.triage import Purpose, Request
from models.verdict import Verdict
from training_data.records import Issue


@dataclass(frozen=True, slots=True)
class Draft:
    verdict: Verdict
    body: str | None
    silence: str | None


def draft(context: Context, issue: Issue, answer: Answer) -> Draft:
    posted, repository = read_marker(answer.posted_body), context.repository
    purpose = _purpose(issue, answer, posted)
    verdict = context.knowledge.triage(issue, Request(purpose, posted.matches if posted else ()))
    if posted and purpose is Purpose.UPDATE:
        verdict = replace(verdict, unsure=posted.unsure)
    is_unasked_start = not posted and answer.state != State.REQUESTED
    if reason := SILENCE.get(answer.state) or (is_unasked_start and reason_not_to_start(context, issue, answer)):
        return Draft(verdict.silenced(reason), None, reason)
    body = render_comment(issue, verdict, repository.config)
    is_still_reading = context.remote.has_credentials and not (repository.synced_at or repository.model_id)
    silence = "seenit is still reading this repository, and will look again" if is_still_reading else verdict.silence
    return Draft(verdict, body, None if body else silence)


def checked_draft(context: Context, issue: Issue, answer: Answer) -> Draft:
    """A draft whose every source GitHub has just vouched for. One that has changed may bring in another."""
    seen_issues: set[int] = set()
    seen_threads: set[int] = set()
    current = draft(context, issue, answer)
    while current.body and current.body != answer.posted_body:
        quoted = {workaround.number for workaround in current.verdict.workarounds}
        named = quoted | {match.number for match in current.verdict.listed}
        changed = [context.mirror.refresh_issue(number) for number in sorted(named - seen_issues)]
        changed += [context.mirror.refresh_comments(number) for number in sorted(quoted - seen_threads)]
        seen_issues |= named
        seen_threads |= quoted
        if not any(changed):
            break
        current = draft(context, issue, answer)
    return current


def _purpose(issue: Issue, answer: Answer, posted: Marker | None) -> Purpose:
    """Only the reporter's edit or /similar opens the question again. Any other change just updates what is listed."""
    if answer.state == State.REQUESTED:
        return Purpose.INSIST
    return Purpose.UPDATE if posted and posted.text_digest == issue.text_digest else Purpose.ANSWER
