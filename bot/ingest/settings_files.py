"""Keeps the last good text of a repository's settings file, and of the one that its owner shares."""

from collections.abc import Callable
from typing import NamedTuple

import structlog

from bot.github.errors import Forbidden
from bot.github.remote import Remote, shared_repository
from bot.ingest import threads
from bot.settings.repository import UNTIL_MENDED, Config, ConfigError, parse_config
from bot.store import attachments, issues, jobs, repositories
from bot.store.database import Database
from bot.store.tables import Repository

log = structlog.get_logger(__name__)


class _Reading(NamedTuple):
    text: str | None  # the last good one
    problem: str | None = None
    is_readable: bool = True


def refresh(database: Database, repository: Repository, remote: Remote) -> bool:
    """Whether GitHub shows the repository's own file."""
    own, shared, before = _own(repository, remote), _shared(repository, remote), repository.config
    problem = " ".join(filter(None, [own.problem, shared.problem])) or None
    found = {"settings_text": own.text, "shared_settings_text": shared.text, "settings_error": problem}
    if any(getattr(repository, column) != value for column, value in found.items()):
        if problem:
            log.warning("cannot use the settings file", repository=repository.name, problem=problem)
        with database.write() as session:
            repositories.change(session, repository, **found)
            after = repository.config
            old_patterns = before.error_patterns, before.noise_patterns
            has_new_patterns = old_patterns != (after.error_patterns, after.noise_patterns)
            if has_new_patterns:
                jobs.add(session, "retrain", repository)  # the stored issues were read with the old patterns
            if before.attachments and not after.attachments:
                for numbers in issues.batches(attachments.drop_all(session, repository.id)):
                    threads.update_comments_citing(session, repository, numbers)
            elif has_new_patterns and attachments.drop_all(session, repository.id):
                jobs.add(session, "attachments", repository)
            if before.read_discussions and not after.read_discussions:
                threads.withdraw_discussions(session, repository)
    return own.is_readable


def present_config(repository: Repository, remote: Remote) -> Config:
    """By both files as they are now, with nothing stored. A mistake in the repository's own is raised."""
    own = parse_config(remote.settings_file() or "")
    return own.over(parse_config(_shared(repository, remote).text or ""))


def _own(repository: Repository, remote: Remote) -> _Reading:
    last = repository.settings_text
    try:
        return _checked(remote.settings_file, last, "seenit only obeys commands")
    except Forbidden as error:
        return _Reading(last, f"{error}. seenit runs dry until it may read the file.", is_readable=False)


def _shared(repository: Repository, remote: Remote) -> _Reading:
    last = None if repository.shared_settings_text == UNTIL_MENDED else repository.shared_settings_text
    try:
        text, problem, _ = _checked(
            remote.shared_settings_file, last, "seenit only obeys commands where no other mode is set"
        )
    except Forbidden:  # most owners share no file, so a refusal must not stop their repositories
        return _Reading(repository.shared_settings_text)
    where = f"In the file of {shared_repository(repository.name)}"
    return _Reading(UNTIL_MENDED if text is None else text, problem and f"{where}, {problem}")


def _checked(fetch: Callable[[], str | None], last: str | None, without_it: str) -> _Reading:
    text = fetch() or ""
    try:
        parse_config(text)
    except ConfigError as error:
        meanwhile = without_it if last is None else "the last good settings stay in force"
        return _Reading(last, f"{error}. Until it is mended, {meanwhile}.")
    return _Reading(text)
