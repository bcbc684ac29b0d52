"""Commands for looking after a running service."""

import click

from bot.cli.stored import open_repository
from bot.cli.terminal import REPOSITORY, counted, json_option, repo_option, say, say_json, show_table
from bot.errors import UserError
from bot.settings.environment import load_settings
from bot.store import jobs as queue
from bot.store import repositories, versions
from bot.store.database import open_database


@click.command()
def migrate() -> None:
    """Bring the database's tables up to date."""
    open_database(load_settings())
    say("The database is up to date.")


@click.command()
@repo_option
@json_option
@click.option(
    "--rollback",
    type=click.IntRange(0),
    is_flag=False,
    flag_value=0,
    metavar="[VERSION]",
    help="Go back to that version, or to the one before.",
)
def models(repo: str | None, as_json: bool, rollback: int | None) -> None:
    """List a repository's model versions with their figures, or roll back."""
    service, repository = open_repository(repo)
    if rollback is not None:
        target = service.database.commit(versions.roll_back, repository, rollback or None)
        click.echo(f"{repository.name} now uses version {target.version}.", err=as_json)
    rows = [
        {"version": model.version, "created_at": model.created_at.isoformat(timespec="seconds"), "reason": model.reason}
        | {"state": "in use" if model.id == repository.model_id else model.state, **model.figures}
        for model in service.database.query(versions.listed, repository.id)
    ]
    if as_json:
        for row in rows:
            say_json(row)
    else:
        keys = ("version", "state", "created_at", "issues", "marks", "reason")
        show_table(["Version", "State", "Trained", "Issues", "Marks", "Why"], (map(row.get, keys) for row in rows))


@click.command()
@click.option("--retry", "ids", metavar="ID", type=int, multiple=True, help="Put that job back in the queue.")
@click.option("--retry-all", is_flag=True, help="Put every parked job back in the queue.")
@json_option
def jobs(ids: tuple[int, ...], retry_all: bool, as_json: bool) -> None:
    """List the jobs that kept failing, with their errors, or retry them."""
    with open_database(load_settings()).write() as session:
        parked = {job.id: job for job in queue.parked(session)}
        if unknown := set(ids) - parked.keys():
            raise UserError(f"Job {min(unknown)} is not parked: `seenit jobs` lists those that are")
        chosen = sorted(parked if retry_all else set(ids))
        for job_id in chosen:
            queue.retry(session, job_id)
    if ids or retry_all:
        say(f"Queued {counted(len(chosen), 'job')} again.")
    elif as_json:
        for job in parked.values():
            say_json({"id": job.id, "key": job.key, "attempts": job.attempts, "error": job.error})
    elif parked:
        rows = ([job.id, job.key, job.attempts, job.error] for job in parked.values())
        show_table(["ID", "Job", "Tries", "Error"], rows)
    else:
        say("No job is parked.")


@click.command()
@click.argument("name", metavar="OWNER/NAME", type=REPOSITORY)
def forget(name: str) -> None:
    """Remove everything that is stored about a repository. Its comments on GitHub stay."""
    service, repository = open_repository(name)
    service.database.commit(repositories.forget, repository)
    say(f"Removed everything about {repository.name}.")
