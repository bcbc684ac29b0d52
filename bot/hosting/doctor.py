"""Checks each thing that seenit needs, and says how to mend it. It changes nothing on GitHub."""

from collections.abc import Iterator
from contextlib import suppress
from http import HTTPStatus
from typing import Literal

from bot.answering.second_opinion.health import health_of
from bot.answering.second_opinion.question import question_about
from bot.answering.second_opinion.server import NoAnswerError
from bot.clock import now
from bot.errors import UserError
from bot.github.client import GitHub
from bot.github.downloads import NOT_PUBLIC
from bot.github.errors import Forbidden, GitHubError, NotFound
from bot.github.remote import SETTINGS_PATH, shared_repository
from bot.hosting.doctor_discussions import DISCUSSION_EVENTS, remarks_on_discussions
from bot.hosting.manifest import EVENTS, PERMISSIONS, check_address
from bot.ingest.settings_files import present_config
from bot.ingest.siblings import NotSearchable
from bot.service import Service
from bot.settings.environment import Settings, overridden_credentials
from bot.settings.repository import ConfigError, parse_config
from bot.store import DatabaseError, attachments, jobs, repositories, soundness, versions
from bot.store.database import sqlite_file
from bot.store.tables import Repository
from bot.web.health import STUCK_AFTER
from bot.work.broker import celery_app
from models.matching.storage import ModelFormatError
from models.secrets import mask_secrets
from training_data.records import Issue

Finding = tuple[str, Literal["ok", "note", "problem"], str]  # the subject, how it stands, and what to tell the user

_MENDING = {
    soundness.FULL: "Free some space: until then webhooks get 503. The next sync catches up on them.",
    soundness.UNWRITABLE: "Webhooks get 503. Check its space, its permissions, and that nothing holds a lock on it.",
    soundness.DAMAGED: "Restore a backup, or start with an empty database, which a sync fills again.",
}


def examine(settings: Settings) -> Iterator[Finding]:
    if warning := overridden_credentials(settings):
        yield "credentials", "problem", warning
    yield from _credentials(settings)
    if not settings.webhook_secret:
        yield "webhook", "problem", "No secret. Set SEENIT_WEBHOOK_SECRET to the one that the webhook has on GitHub."
    yield _broker(settings)
    try:
        if soundness.is_disk_full(sqlite_file(settings)):
            yield _database_problem(soundness.FULL)
            return
        service = Service(settings)
        subject, level, text = _database(service)
        yield subject, level, text
        if level == "ok":
            yield from _stored(service)
    except (DatabaseError, UserError) as error:
        yield _database_problem(soundness.cause_of(error) or mask_secrets(str(getattr(error, "orig", error))))


def _database(service: Service) -> Finding:
    if damaged := soundness.damaged_parts(service.database):
        return _database_problem(f"{soundness.DAMAGED}: {', '.join(damaged)}")
    if problem := soundness.write_problem(service.database):
        return _database_problem(problem)
    file = sqlite_file(service.settings)
    return "database", "ok", f"SQLite in {file.parent}" if file else "PostgreSQL"


def _database_problem(cause: str) -> Finding:
    advice = _MENDING.get(cause.partition(":")[0], "Check DATABASE_URL or SEENIT_HOME, and that the server runs.")
    return "database", "problem", f"{cause[:1].upper()}{cause.splitlines()[0][1:]}. {advice}"


def _stored(service: Service) -> Iterator[Finding]:
    with service.database.read() as session:
        stored, parked, wait = repositories.everyone(session), jobs.parked(session), jobs.longest_wait(session)
    if wait > STUCK_AFTER:
        yield "queue", "problem", "Jobs are waiting. Start `seenit serve`, or `seenit worker` with a broker."
    if parked:
        yield "queue", "problem", f"Parked jobs: {len(parked):,}. `seenit jobs` shows why, and retries them."
    if not stored:
        how = "The running service syncs each one that has the App installed, or that sends it a webhook."
        yield "model", "note", f"No repository is stored yet. {how}"
    for repository in stored:
        yield from _repository(service, repository)
    yield from _second_opinion(service)


def _second_opinion(service: Service) -> Iterator[Finding]:
    """One request, about an invented report and its copy."""
    service.cap_this_run().most = 2  # the second is for a server that refuses the options
    if (reviewer := service.reviewer) is None:
        return
    log = "Since 2.1, `kettle boil` ends at once with:\n\nError: cannot open /dev/heater0: Permission denied"
    report = Issue(number=1, url="", title="Boiling fails on 2.1", body=log, created_at=now(), updated_at=now())
    host = reviewer.server.host
    try:
        if reviewer.request(question_about(report, report), reviewer.seconds):
            yield "reviewer", "ok", f"{host} gives second opinions"
        else:
            yield "reviewer", "problem", f"The model at {host} takes a report and its copy to differ. Use a larger one."
    except NoAnswerError as error:
        meanwhile = "Until there is, the ordinary gate decides."
        yield "reviewer", "problem", f"No second opinion from {host}: {error}. {meanwhile}"
    if not (health := health_of(service.database, service.settings.reviewer_cap)).is_well:
        yield "reviewer", "note", health.words


def _credentials(settings: Settings) -> Iterator[Finding]:
    if settings.credentials.is_anonymous:
        yield "credentials", "problem", "None. Run `seenit setup`, or set SEENIT_GITHUB_TOKEN."
        return
    try:
        github = GitHub(settings.credentials)
        if settings.credentials.is_app:
            yield from _app(github)
            yield from _webhook(github, settings)
        else:
            yield "credentials", "ok", f"A token of {github.login() or 'a bot'}"
    except GitHubError as error:
        names = "SEENIT_APP_ID and SEENIT_APP_PRIVATE_KEY" if settings.credentials.is_app else "SEENIT_GITHUB_TOKEN"
        yield "credentials", "problem", f"{error}. Check {names}, and SEENIT_GITHUB_API_URL."


def _app(github: GitHub) -> Iterator[Finding]:
    app, where = github.app(), 'in the App\'s settings, under "Permissions & events"'
    yield "credentials", "ok", f"The GitHub App {app['slug']}"
    granted = app.get("permissions", {})
    if granted.get("issues") != "write":
        yield "permissions", "problem", f"The App cannot comment. Give it Issues: read and write, {where}."
    elif not {"single_file", "contents"} & granted.keys():
        advice = f"Give the App Contents: read, or Single file: read for {SETTINGS_PATH}, {where}."
        yield "permissions", "problem", f"It may not read the settings of a private repository. {advice}"
    else:
        yield "permissions", "ok", "It may write to issues and read the settings file"
    if lacking := [f"{PERMISSIONS[key].title}: read" for key in ("contents", "pull_requests") if key not in granted]:
        loss = "in a private repository it learns a fix's version only from the thread or a milestone"
        yield "permissions", "note", f"Without {' and '.join(lacking)}, {loss}."
    if missing := [event for event in EVENTS if event not in (*app.get("events", ()), *DISCUSSION_EVENTS)]:
        yield "webhook", "problem", f"Subscribe to these events, {where}: {', '.join(missing)}."
    if next(github.installed_repositories(), None) is None:
        yield "permissions", "problem", f"The App is not installed. Do that at {app['html_url']}/installations/new"


def _webhook(github: GitHub, settings: Settings) -> Iterator[Finding]:
    if not (url := github.webhook_config().get("url") or "").endswith("/webhook"):
        yield "webhook", "problem", "Set the App's webhook URL to this service's public address, ending in /webhook."
        return
    try:
        warning = check_address(url, settings)
    except UserError as error:
        yield "webhook", "problem", f"{mask_secrets(str(error))}, in the App's settings."
        return
    yield "webhook", "note" if warning else "ok", warning or f"GitHub sends to {mask_secrets(url)}"
    with suppress(NotFound):  # an older GitHub Enterprise Server does not list deliveries
        status, again = github.last_delivery_status(), "redeliver it from the Advanced tab of the App's settings"
        if status == HTTPStatus.UNAUTHORIZED:
            advice = f"Give the service's SEENIT_WEBHOOK_SECRET the App's secret, then {again}."
            yield "webhook", "problem", f"The last delivery was refused for its signature. {advice}"
        elif status is not None and not HTTPStatus.OK <= status < HTTPStatus.MULTIPLE_CHOICES:
            yield "webhook", "note", f"The last delivery got {status or 'no answer'}. Once the service runs, {again}."


def _broker(settings: Settings) -> Finding:
    if not settings.broker_url:
        return "broker", "ok", "None is set, so `seenit serve` does the work itself"
    try:
        with celery_app(settings).connection_for_write(connect_timeout=4) as connection:
            connection.ensure_connection(max_retries=0)
            return "broker", "ok", f"{connection.transport_cls} at {connection.hostname}"
    except Exception as error:  # every broker has errors of its own
        advice = "Check SEENIT_BROKER_URL or REDIS_URL, and that the server runs."
        return "broker", "problem", f"{mask_secrets(str(error))} {advice}"


def _repository(service: Service, repository: Repository) -> Iterator[Finding]:
    name = repository.name
    if service.has_credentials:
        yield _access(service, repository)
        yield from _shared_settings(service, repository)
        yield from _discussions(service, repository)
        yield from _attachments(service, repository)
    yield from _siblings(service, repository)
    if repository.switched_on_at is None:
        yield "webhook", "note", f"Nothing has come from {name} yet. See Recent Deliveries in the webhook's settings."
    try:
        if repository.model_id:
            size = len(versions.load(service.database, repository.model_id))
            yield "model", "ok", f"{name} has a model of {size:,} issues"
        else:
            yield "model", "note", f"{name} has none yet. The service trains it, or run `seenit train --repo {name}`."
    except ModelFormatError as error:
        yield "model", "problem", f"{error}. It is rebuilt on its next use, or by `seenit train --repo {name}`."
    except OSError as error:
        yield "model", "problem", f"A model is loaded through the temporary folder: {error.strerror}. Check TMPDIR."


def _attachments(service: Service, repository: Repository) -> Iterator[Finding]:
    read, waiting, causes = service.database.query(attachments.tally, repository.id)
    counts = f"Of {repository.name}'s attached files, {read:,} are read and {waiting:,} wait"
    if causes:
        unread = ", ".join(f"{count:,} because {cause}" for cause, count in causes.most_common())
        advice = " No permission opens a private repository's files: `ask_for_error: true` asks for the error instead."
        yield "attachments", "note", f"{counts}. Not read: {unread}.{advice if NOT_PUBLIC in causes else ''}"
    elif read or waiting:
        yield "attachments", "ok", counts


def _access(service: Service, repository: Repository) -> Finding:
    remote, name = service.mirror(repository).remote, repository.name
    try:
        remote.info()
        parse_config(remote.settings_file() or "")
    except ConfigError as error:
        return "settings", "problem", f"{name}: {SETTINGS_PATH}: {error}. `seenit config check` tests a file."
    except Forbidden as error:
        return "permissions", "problem", f"{error}. Allow reading {SETTINGS_PATH}: until then {name} runs dry."
    except GitHubError as error:
        return "permissions", "problem", f"{error}. Give seenit access to {name}, or run `seenit forget {name}`."
    return "permissions", "ok", f"{name} and its settings can be read"


def _shared_settings(service: Service, repository: Repository) -> Iterator[Finding]:
    name, shared = repository.name, shared_repository(repository.name)
    try:
        if (text := service.mirror(repository).remote.shared_settings_file()) is not None:
            parse_config(text)
            yield "settings", "ok", f"{name} starts from the settings in {shared}"
        elif name.casefold() != shared.casefold():
            unless = "If that repository is private, seenit needs access to it, and it serves only private ones"
            yield "settings", "ok", f"{name} gets no shared settings from {SETTINGS_PATH} in {shared}. {unless}."
    except ConfigError as error:
        yield "settings", "problem", f"{shared}: {SETTINGS_PATH}: {error}. `seenit config check` tests a file."
    except GitHubError as error:
        yield "settings", "note", f"{error}. To share settings with {name}, allow reading {SETTINGS_PATH} in {shared}."


def _discussions(service: Service, repository: Repository) -> Iterator[Finding]:
    with suppress(ConfigError, GitHubError):  # another finding tells of it
        config = present_config(repository, service.mirror(repository).remote)
        for standing, words in remarks_on_discussions(service, service.mirror(repository), config):
            yield "discussions", standing, words


def _siblings(service: Service, repository: Repository) -> Iterator[Finding]:
    config = repository.config
    if service.has_credentials:
        with suppress(ConfigError, GitHubError):  # another finding tells of it
            config = present_config(repository, service.mirror(repository).remote)
    for name in config.also_search:
        try:
            if found := service.siblings(repository).look_up(name):
                yield "siblings", "ok", f"{repository.name} also searches {found.name}"
        except (NotSearchable, GitHubError) as error:
            yield "siblings", "note", f"{repository.name} does not search {name}. {error}."
