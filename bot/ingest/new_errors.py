"""Notices when a reporter brings an error that their issue did not have, which opens the question again."""

from dataclasses import replace

from bot.clock import now
from bot.settings.repository import Config
from bot.store import Session, answers, issues, jobs
from bot.store.tables import Repository
from models.errors import extract_errors
from models.matching.boilerplate import clip
from models.matching.later_logs import STILL_ASKING, reporters_comments
from training_data.records import Comment, Issue


def heed_comment(session: Session, repository: Repository, number: int, comment: Comment, was: str = "") -> None:
    """For a comment that has just been saved. `was` is its text before an edit."""
    for issue in issues.threads(session, repository.id, [number]):
        if comment.author == issue.author:
            earlier = tuple(replace(each, body=was) if each.id == comment.id else each for each in issue.comments)
            _compare(session, repository, replace(issue, comments=earlier), issue)


def heed_edit(session: Session, repository: Repository, before: Issue) -> None:
    for issue in issues.threads(session, repository.id, [before.number]):
        _compare(session, repository, replace(issue, title=before.title, body=before.body), issue)


def _compare(session: Session, repository: Repository, before: Issue, after: Issue) -> None:
    if not after.is_open or now() - after.created_at > STILL_ASKING:
        return
    had, has = _errors_in(before, repository.config), _errors_in(after, repository.config)
    if has - had:
        # The Action cannot always tell that its comment was deleted, so a rewritten report earns no new one there.
        if had <= has:
            answers.welcome(session, repository.id, after.number)
        answers.change(session, answers.ensure(session, repository.id, after.number), new_error_at=now())
        jobs.add(session, "issue", repository, after.number)


def _errors_in(issue: Issue, config: Config) -> set[str]:
    """The maintainers' known issues count as errors, whatever their text looks like."""
    found: set[str] = set()
    for title, body in [(issue.title, issue.body), *(("", each.body) for each in reporters_comments(issue))]:
        errors = extract_errors(title, clip(body), config.error_patterns, config.noise_patterns)
        found.update(error.signature for error in errors)
        found.update(known.advice for known in config.advice_for(title, body))
    return found
