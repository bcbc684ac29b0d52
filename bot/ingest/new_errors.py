"""Notices when a reporter brings an error that their issue did not have, which opens the question again."""

from dataclasses import replace

from bot.clock import now
from bot.settings.repository import Config
from bot.store import Session, answers, attachments, issues, jobs
from bot.store.tables import Repository
from models.errors import Error, extract_errors
from models.logs.failures import fenced
from models.matching.boilerplate import clip
from models.matching.later_logs import STILL_ASKING, reporters_comments, with_attached_error
from training_data.file_links import file_links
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


def heed_files(session: Session, repository: Repository, number: int) -> bool:
    """For an issue whose files have just been read. Whether a newly linked one has brought a new error."""
    config = repository.config
    news, known = attachments.take_news(session, repository.id, number)

    def errors_in(title: str, body: str) -> list[Error]:
        return extract_errors(title, body, config.error_patterns, config.noise_patterns)

    for issue in issues.threads(session, repository.id, [number]) if news else ():
        if issue.is_open and issue.attached and issue.attached.text in news:
            had = _errors_in(issue, config) | {
                error.signature for text in known for error in errors_in("", fenced(text))
            }
            if _errors_in(with_attached_error(issue, errors_in), config) - had:
                _welcome(session, repository, issue)
                answers.change(session, answers.ensure(session, repository.id, number), new_error_at=now())
                return True
    return False


def _compare(session: Session, repository: Repository, before: Issue, after: Issue) -> None:
    if not after.is_open or now() - after.created_at > STILL_ASKING or repository.config.keeps_out_of(after):
        return
    _note_new_links(session, repository, before, after)
    had, has = _errors_in(before, repository.config), _errors_in(after, repository.config)
    if has - had:
        # The Action cannot always tell that its comment was deleted, so a rewritten report earns no new one there.
        if had <= has:
            _welcome(session, repository, after)
        answers.change(session, answers.ensure(session, repository.id, after.number), new_error_at=now())
        jobs.add(session, "issue", repository, after.number)


def _welcome(session: Session, repository: Repository, issue: Issue) -> None:
    """A discussion has no timeline to tell of a deleted comment, so only its arrival lets seenit start one."""
    if not issue.is_discussion:
        answers.welcome(session, repository.id, issue.number)


def _note_new_links(session: Session, repository: Repository, before: Issue, after: Issue) -> None:
    """The issue's job reads them. As in `_compare`, a replaced link earns no new comment in the Action."""
    had, has = file_links(before), file_links(after)
    new = {url: posted_at for url, posted_at in has.items() if url not in had}
    if new and repository.config.attachments:
        is_news = had.keys() <= has.keys() or answers.find(session, repository.id, after.number) is not None
        attachments.add(session, repository.id, after.number, new, news=is_news)
        jobs.add(session, "issue", repository, after.number)


def _errors_in(issue: Issue, config: Config) -> set[str]:
    """The maintainers' known issues count as errors, whatever their text looks like."""
    found: set[str] = set()
    for title, body in [(issue.title, issue.body), *(("", each.body) for each in reporters_comments(issue))]:
        errors = extract_errors(title, clip(body), config.error_patterns, config.noise_patterns)
        found.update(error.signature for error in errors)
        found.update(known.advice for known in config.advice_for(title, body))
    return found
