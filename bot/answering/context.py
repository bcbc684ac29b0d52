"""One worker's turn at one repository, with its settings as they are now."""

from dataclasses import dataclass

import structlog

from bot.github import SETTINGS_PATH, Forbidden, Remote
from bot.service import Service
from bot.settings.repository import Config, ConfigError, parse_config
from bot.store import jobs, repositories
from bot.store.tables import Repository
from training_data.records import Issue

log = structlog.get_logger(__name__)


@dataclass(frozen=True, slots=True)
class Visit:
    service: Service
    repository: Repository
    remote: Remote
    config: Config
    dry_because: str | None  # why nothing may be written to GitHub
    may_explain: bool  # even when it runs dry only for want of its settings, it may say so to a maintainer who asks

    def thread(self, number: int) -> Issue | None:
        return self.service.threads(self.repository)(number)


def begin_visit(service: Service, repository: Repository, remote: Remote) -> Visit:
    is_readable = not service.has_credentials or refresh_settings(service, repository, remote)
    config = service.config(repository)
    unreadable = f"seenit is not allowed to read {SETTINGS_PATH}"
    reasons = {
        "SEENIT_DRY_RUN is set": service.settings.dry_run,
        "there are no GitHub credentials": not service.has_credentials,
        f"the mode is {config.mode}": config.mode in ("dry-run", "off"),
        unreadable: not is_readable,
    }
    dry_because = next((why for why, holds in reasons.items() if holds), None)
    return Visit(service, repository, remote, config, dry_because, dry_because in (None, unreadable))


def refresh_settings(service: Service, repository: Repository, remote: Remote) -> bool:
    """False if GitHub refuses to show the file. Only an absent file means the defaults: this one may say "off"."""
    before, text, problem, is_readable = service.config(repository), repository.settings_text, None, True
    try:
        fetched = remote.settings_file() or ""
        parse_config(fetched)
        text = fetched
    except ConfigError as error:
        meanwhile = "seenit only obeys commands" if text is None else "the last good settings stay in force"
        problem = f"{error}. Until it is mended, {meanwhile}."
    except Forbidden as error:
        problem, is_readable = f"{error}. seenit runs dry until it may read the file.", False
    if (text, problem) != (repository.settings_text, repository.settings_error):
        if problem:
            log.warning("cannot use the settings file", repository=repository.name, problem=problem)
        with service.database.write() as session:
            repositories.change(session, repository, settings_text=text, settings_error=problem)
            after = service.config(repository)
            if (before.error_patterns, before.noise_patterns) != (after.error_patterns, after.noise_patterns):
                jobs.add(session, "retrain", repository)  # the stored issues were read with the old patterns
    return is_readable
