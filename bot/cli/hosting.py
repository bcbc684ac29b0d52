"""Commands that switch seenit on."""

import json
import logging
import os
import queue
import sys
import threading
from pathlib import Path
from typing import Any

import click

from bot.cli.terminal import say, warn
from bot.errors import UserError
from bot.hosting import action_log, processes
from bot.hosting.action import run_action
from bot.hosting.action_workflow import write_workflow
from bot.hosting.doctor import examine
from bot.hosting.manifest import check_address, setup_app
from bot.ingest.payloads import PayloadError
from bot.logs import configure_logging
from bot.service import Service
from bot.settings.environment import CREDENTIALS_FILE, load_settings, overridden_credentials

_PORT = click.IntRange(0, 65535)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=_PORT, default=8000, envvar="PORT", show_default=True, help="The port, or $PORT.")
def serve(host: str, port: int) -> None:
    """Run the service: the webhook, the health checks and the pages.

    It also does the work and retrains nightly, unless both DATABASE_URL and a broker are set.
    """
    configure_logging(logging.INFO)
    processes.serve(Service(load_settings()), host, port)


@click.command()
def worker() -> None:
    """Run a worker for a scaled-out service."""
    configure_logging(logging.INFO)
    processes.work(Service(load_settings()))


@click.command()
def beat() -> None:
    """Run the clock for a scaled-out service. One is enough."""
    configure_logging(logging.INFO)
    processes.beat(load_settings())


@click.command()
def action() -> None:
    """Sync, then handle the one event in GITHUB_EVENT_PATH.

    An event that is not about an issue, such as a schedule, retrains.
    """
    path, settings = os.environ.get("GITHUB_EVENT_PATH"), load_settings().with_any_token()
    if not path:
        raise UserError("GITHUB_EVENT_PATH is not set: this command is for GitHub Actions")
    if settings.credentials.is_anonymous:
        raise UserError("There is no token: set GITHUB_TOKEN or SEENIT_GITHUB_TOKEN")
    if "github_api_url" not in settings.model_fields_set and os.environ.get("GITHUB_API_URL"):
        settings = settings.model_copy(update={"github_api_url": os.environ["GITHUB_API_URL"]})
    try:
        payload = dict(json.loads(Path(path).read_bytes()))
        name = (payload.get("repository") or {}).get("full_name") or os.environ["GITHUB_REPOSITORY"]
    except (ValueError, TypeError, AttributeError, KeyError):
        raise UserError(f"{path} is not a GitHub event with a repository") from None
    service = Service(settings)
    allowance = service.cap_this_run()
    try:
        say(run_action(service, _event_name(payload), payload, name))
    except PayloadError as error:
        raise UserError(f"{path} is not a GitHub event: {error}") from None
    if allowance.warning:
        say(action_log.warning(allowance.warning))


def _event_name(payload: dict[str, Any]) -> str:
    if name := os.environ.get("GITHUB_EVENT_NAME"):
        return name
    if "discussion" in payload:
        return "discussion_comment" if "comment" in payload else "discussion"
    if "comment" in payload:
        return "issue_comment"
    return "issues" if "issue" in payload else "schedule"


@click.command()
@click.option("--url", help="Where GitHub will reach the service. Asked for if it is left out.")
@click.option("--org", help="The organisation that will own the App. Default: your account.")
@click.option("--name", default="seenit", show_default=True, help="The name to suggest. You can change it on GitHub.")
@click.option("--port", type=_PORT, default=0, help="The local port for the browser. Default: any free one.")
@click.option("--action", "reference", metavar="OWNER/NAME@REF", help="Write a workflow that runs that copy of seenit.")
def setup(url: str | None, org: str | None, name: str, port: int, reference: str | None) -> None:
    """Create the GitHub App in your browser and save its credentials, or write the Action's workflow."""
    if reference is not None:
        if url or org or port or name != "seenit":
            raise UserError("--action takes no other option: the Action needs no App")
        say(f"The workflow is in {write_workflow(reference, Path.cwd())}")
        say("Push it to the default branch, and run it once from the Actions tab.")
        return
    url = url or str(click.prompt("The service's public address"))
    settings, installation_page = load_settings(), queue.Queue[str]()
    saved = settings.home / CREDENTIALS_FILE
    warn(check_address(url, settings))
    if saved.exists():
        raise UserError(f"{saved} holds an App's credentials already: move it away to create another")
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)  # fail now, not when GitHub has handed over the key
    app, path = setup_app(settings, name, url, org, installation_page.put)
    server = processes.listen(app, "127.0.0.1", port)
    threading.Thread(target=server.run, daemon=True).start()
    address = f"http://127.0.0.1:{processes.port_of(server)}{path}"
    say(f"Open this page to create the App: {address}")
    if sys.stdout.isatty():
        click.launch(address)
    install = installation_page.get()
    server.task_dispatcher.shutdown()
    say(f"The credentials are in {saved}, which only you can read.")
    warn(overridden_credentials(settings))
    say(f"Install the App at {install} and then run `seenit doctor` and `seenit serve`.")


@click.command()
def doctor() -> None:
    """Check the credentials, permissions, webhook, database, broker, models and second opinion."""
    levels = []
    for subject, level, text in examine(load_settings()):
        levels.append(level)
        colour = {"ok": "green", "note": "yellow", "problem": "red"}[level]
        say(f"{level:8}", fg=colour, nl=False)
        say(f"{subject:13}{text}")
    if "problem" in levels:
        raise SystemExit(1)
