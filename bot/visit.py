"""One worker's turn at one repository, with its settings as they are now."""

from dataclasses import dataclass

from bot.config import Config, ConfigError, parse_config
from bot.github import SETTINGS_PATH, Forbidden, Remote
from bot.service import Service
from bot.store import jobs, repositories
from bot.store.tables import Repository
from training_data.records import Issue


@dataclass(frozen=True, slots=True)
class Visit:
    service: Service
    repository: Repository
    remote: Remote
    config: Config
    dry_because: str | None  # why nothing may be written to GitHub

    def thread(self, number: int) -> Issue | None:
        return self.service.threads(self.repository)(number)


def begin_visit(service: Service, repository: Repository, remote: Remote) -> Visit:
    is_readable = not service.has_credentials or refresh_settings(service, repository, remote)
    config = service.config(repository)
    reasons = {
        "SEENIT_DRY_RUN is set": service.settings.dry_run,
        "there are no GitHub credentials": not service.has_credentials,
        f"seenit is not allowed to read {SETTINGS_PATH}": not is_readable,
        f"the mode is {config.mode}": config.mode in ("dry-run", "off"),
    }
    return Visit(service, repository, remote, config, next((why for why, holds in reasons.items() if holds), None))


def refresh_settings(service: Service, repository: Repository, remote: Remote) -> bool:
    """False if GitHub refuses to show the file. Only an absent file means the defaults: this one may say "off"."""
    before, text, problem, is_readable = service.config(repository), repository.settings_text, None, True
    try:
        fetched = remote.settings_file() or ""
        parse_config(fetched)
        text = fetched
    except ConfigError as error:
        problem = f"{error}. The last good settings stay in force."
    except Forbidden as error:
        problem, is_readable = f"{error}. seenit runs dry until it may read the file.", False
    if (text, problem) != (repository.settings_text, repository.settings_error):
        with service.database.write() as session:
            repositories.change(session, repository, settings_text=text, settings_error=problem)
            after = service.config(repository)
            if (before.error_patterns, before.noise_patterns) != (after.error_patterns, after.noise_patterns):
                jobs.add(session, "retrain", repository)  # the stored issues were read with the old patterns
    return is_readable
