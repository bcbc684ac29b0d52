"""Works out what an issue's comment should say now."""

from dataclasses import dataclass, replace

from bot.answering.context import Visit
from bot.answering.silence import reason_not_to_start
from bot.answering.sources import refresh_comments, refresh_issue
from bot.answering.wording import read_marker, render_comment
from bot.store.tables import Answer
from models.verdict import Verdict
from training_data.records import Issue


@dataclass(frozen=True, slots=True)
class Draft:
    verdict: Verdict
    body: str | None
    silence: str | None


def draft(visit: Visit, issue: Issue, answer: Answer) -> Draft:
    posted = read_marker(answer.posted_body or "")
    # Only the reporter's edit or /similar opens the question again. Any other change just updates what is listed.
    is_settled = posted is not None and posted.text_digest == issue.text_digest and not answer.requested
    verdict = visit.service.triage(
        visit.repository,
        issue,
        earlier_only=not (answer.requested or is_settled),
        keep=posted.matches if posted else (),
        settled=is_settled,
        insist=answer.requested,
    )
    if posted and is_settled:
        verdict = replace(verdict, unsure=posted.unsure)
    reason = "it is muted here" if answer.muted else None
    if not (reason or answer.requested):
        reason = answer.dismissed or (None if posted else reason_not_to_start(visit, issue))
    if not (reason or answer.requested or posted or answer.saw_filing):
        reason = "seenit did not see it being filed"
    if reason:
        return Draft(verdict.silenced(reason), None, reason)
    body = render_comment(issue, verdict, visit.config)
    is_still_reading = visit.service.has_credentials and not (visit.repository.synced_at or visit.repository.model_id)
    silence = "seenit is still reading this repository, and will look again" if is_still_reading else verdict.silence
    return Draft(verdict, body, None if body else silence)


def checked_draft(visit: Visit, issue: Issue, answer: Answer) -> Draft:
    """A draft whose every source GitHub has just vouched for. One that has changed may bring in another."""
    seen_issues: set[int] = set()
    seen_threads: set[int] = set()
    current = draft(visit, issue, answer)
    while current.body and current.body != answer.posted_body:
        quoted = {workaround.number for workaround in current.verdict.workarounds}
        named = quoted | {match.number for match in current.verdict.listed}
        changed = [refresh_issue(visit, number) for number in sorted(named - seen_issues)]
        changed += [refresh_comments(visit, number) for number in sorted(quoted - seen_threads)]
        seen_issues |= named
        seen_threads |= quoted
        if not any(changed):
            break
        current = draft(visit, issue, answer)
    return current
