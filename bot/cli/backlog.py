"""`seenit backlog`."""

from collections.abc import Iterator
from functools import partial

import click

from bot.answering.backlog import reviewed_backlog
from bot.answering.second_opinion.reviewer import Consultation
from bot.cli.json_rows import backlog_json
from bot.cli.stored import open_repository
from bot.cli.terminal import counted, json_option, repo_option, say, say_json, watched, working
from bot.errors import UserError
from bot.web.backlog_wording import lead_ending, strength_in_backlog, what_to_do
from bot.web.problem_wording import title_of
from models.matching.entries import Entry
from models.problems.backlog.rows import Row
from models.safe_markdown import code_span, inline_text, link, shortened

ERROR_LENGTH = 160


@click.command()
@repo_option
@json_option
@click.option("--markdown", is_flag=True, help="Write a checklist.")
@click.option("--all", "with_long_shots", is_flag=True, help="Show the long shots too, as --json always does.")
def backlog(repo: str | None, as_json: bool, markdown: bool, with_long_shots: bool) -> None:
    """List open issues that repeat each other or were probably fixed, surest first.

    It closes and posts nothing.
    """
    if as_json and markdown:
        raise UserError("Choose one of --json and --markdown")
    service, repository = open_repository(repo)
    allowance, knowledge = service.cap_this_run(), service.knowledge(repository)
    waiting = knowledge.yet_to_compare()
    for number in watched(waiting, "Comparing open issues", len(waiting)):
        knowledge.compare(number)
    with working("Asking for a second opinion" if service.reviewer else "Grouping"):
        rows = reviewed_backlog(knowledge, partial(Consultation, service.reviewer) if service.reviewer else None).rows
    shown = [row for row in rows if as_json or with_long_shots or not row.is_long_shot]
    if markdown:
        say(f"# The backlog of {inline_text(repository.name)}")
    for row in shown:
        if as_json:
            say_json(backlog_json(row))
        elif markdown:
            say("\n" + "\n".join(_checklist(row)))
        else:
            _show(row)
    if len(shown) < len(rows):
        click.echo(f"--all adds {counted(len(rows) - len(shown), 'long shot')}.", err=True)
    elif not rows:
        click.echo(f"Nothing to close was found among {counted(len(waiting), 'open issue')}.", err=True)
    if allowance.warning:
        click.echo(allowance.warning, err=True)


def _show(row: Row) -> None:
    say(f"{what_to_do(row)} #{row.lead.number} {title_of(row.lead)} ({lead_ending(row)})", bold=True)
    say(f"  {row.lead.url}", dim=True)
    for member in row.members:
        twin = member.evidence
        say(f"  #{member.entry.number} {title_of(member.entry)}")
        if twin.shared_error:
            shared = f" Same error: {shortened(twin.shared_error, ERROR_LENGTH)}"
        else:
            shared = f" Both say: {', '.join(twin.shared_terms)}" if twin.shared_terms else ""
        say(f"    {strength_in_backlog(twin)}.{shared}", dim=True)
    say()


def _checklist(row: Row) -> Iterator[str]:
    yield f"**{what_to_do(row)}** {_linked(row.lead)} ({inline_text(lead_ending(row))})\n"
    for member in row.members:
        twin = member.evidence
        if twin.shared_error:
            shared = f" Same error: {code_span(shortened(twin.shared_error, ERROR_LENGTH))}"
        else:
            shared = f" Both say {', '.join(map(code_span, twin.shared_terms))}." if twin.shared_terms else ""
        yield f"- [ ] {_linked(member.entry)}\\\n  {strength_in_backlog(twin)}.{shared}"


def _linked(issue: Entry) -> str:
    return f"{link(f'#{issue.number}', issue.url)} {inline_text(' '.join(title_of(issue).split()))}"
