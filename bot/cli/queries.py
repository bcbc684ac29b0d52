"""Commands that ask what the store knows. They change and post nothing."""

import click

from bot.answering.wording import render_workaround
from bot.cli.json_rows import error_json, workaround_json
from bot.cli.known_issues_page import known_issues_page
from bot.cli.stored import open_repository
from bot.cli.terminal import counted, json_option, repo_option, say, say_json, show_markdown, since_time
from bot.clock import now
from bot.errors import UserError
from bot.store import issues
from bot.web.problem_wording import state_of, title_of, what_fixed_it
from models.problems.recurring import RecurringError, Selection
from models.safe_markdown import shortened
from training_data.github_json import MAX_NUMBER

_COUNT = click.IntRange(1)


@click.command()
@repo_option
@json_option
@click.option("--markdown", is_flag=True, help="Write a known-issues page.")
@click.option("--min-issues", type=_COUNT, default=2, show_default=True, help="How often an error must recur.")
@click.option("--limit", type=_COUNT, help="Show only this many errors.")
@click.option("--open", "only_open", is_flag=True, help="Only problems whose lead is open.")
@click.option("--since", metavar="TIME", help="Only problems reported since then, such as 2025-01-31.")
def errors(
    repo: str | None,
    as_json: bool,
    markdown: bool,
    min_issues: int,
    limit: int | None,
    only_open: bool,
    since: str | None,
) -> None:
    """List the recurring errors, with their lead and its fix or best workaround."""
    if as_json and markdown:
        raise UserError("Choose one of --json and --markdown")
    selection = Selection(at_least=min_issues, only_open=only_open, since=None if since is None else since_time(since))
    service, repository = open_repository(repo)
    found = service.knowledge(repository).recurring_errors(selection, limit)
    if markdown:
        say(known_issues_page(repository.name, found, repository.config, now()))
    elif as_json:
        for error in found:
            say_json(error_json(error))
    else:
        for error in found:
            _show_error(error)
    if not found and (only_open or since):
        click.echo("No recurring error is left. Without --open and --since, there may be some.", err=True)
    elif not found:
        click.echo(f"No error is the root of {min_issues} or more issues. `--min-issues 1` lists them all.", err=True)


@click.command()
@click.argument("numbers", metavar="[NUMBER...]", nargs=-1, type=click.IntRange(0, MAX_NUMBER))
@repo_option
@json_option
def workarounds(numbers: tuple[int, ...], repo: str | None, as_json: bool) -> None:
    """Show what would be quoted from each issue's own thread, best first.

    With no number, every issue.
    """
    service, repository = open_repository(repo)
    knowledge = service.knowledge(repository)
    named = list(map(knowledge.thread, numbers))
    if None in named:
        raise UserError(f"{repository.name} has no stored issue {numbers[named.index(None)]}")
    for issue in filter(None, named) if numbers else issues.history(service.database, repository.id):
        found = knowledge.workarounds(issue)
        if as_json:
            say_json({"number": issue.number, "url": issue.url, "workarounds": list(map(workaround_json, found))})
        elif found or numbers:
            say(f"#{issue.number} {issue.title}", bold=True)
            show_markdown("\n\n".join(map(render_workaround, found)) or "No workaround in this thread.")
            say()


def _show_error(error: RecurringError) -> None:
    lead = error.lead
    regression = f", may be a regression of #{lead.regression_of.number}" if lead.regression_of else ""
    say(shortened(error.clean_text or error.text, 300), bold=True)
    say(f"    #{lead.entry.number} {title_of(lead.entry)} ({state_of(error).lower()}{regression})")
    say(f"    {_how_often(error)}: {' '.join(f'#{issue.number}' for issue in error.issues)}")
    if mark := error.marked_elsewhere:
        say(f"    #{mark.report.number} is marked as a duplicate of {mark.original}")
    if fix := what_fixed_it(error):
        show_markdown(fix)
    elif error.workaround:
        show_markdown(render_workaround(error.workaround))
    say()


def _how_often(error: RecurringError) -> str:
    count = counted(len(error.issues), "report")
    return f"{count}, first seen {error.first_seen:%Y-%m-%d}, last {error.last_seen:%Y-%m-%d}"
