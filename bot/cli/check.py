"""`seenit check`: what seenit would say of a stored issue, an export or a log. It changes and posts nothing."""

import json
import os
import re
import sys
from pathlib import Path
from urllib.parse import urlsplit

import click

from bot.answering.pasted import pasted_report, request_for
from bot.answering.wording import how_it_ended, render_comment
from bot.cli.json_rows import verdict_json
from bot.cli.stored import open_repository
from bot.cli.terminal import REPOSITORY, json_option, repo_option, say, say_json, show_markdown
from bot.errors import UserError
from bot.service import Service
from bot.store import repositories
from bot.store.tables import Repository
from bot.web.look_up import as_filed_in
from models.safe_markdown import shortened
from models.verdict import Verdict
from training_data.exports import GZIP_MAGIC, is_named_like_export, looks_like_export, parse_export, read_export
from training_data.github_json import MAX_NUMBER
from training_data.records import Issue

WORTH_SHOWING = 0.1  # a match with less confidence than this is probably unrelated

_STORED_ISSUE = re.compile(
    r"""
    (?: (?: (?:https?://)? (?:www\.)? (?P<host>[\w.:-]+)/ )?
        (?P<repository>[\w.-]+/[\w.-]+) (?: /(?P<kind>issues|discussions|pull)/ | \# )
      | \#? )
    (?P<number>\d{1,30}) (?(kind) (?:[/?\#]\S*)? )
    """,
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)


@click.command()
@click.argument("source", metavar="NUMBER|URL|FILE|-", type=click.Path(allow_dash=True))
@repo_option
@click.option("--also-search", type=REPOSITORY, multiple=True, help="Search that stored repository too.")
@json_option
def check(source: str, repo: str | None, also_search: tuple[str, ...], as_json: bool) -> None:
    """Triage a stored issue, the issues in an export, or one pasted log.

    With -, it reads standard input. It posts nothing, and stores none of the text.
    """
    named = _issue_named(source, repo)
    service, repository = open_repository((named and named["repository"]) or repo)
    also = [service.database.query(repositories.choose, name) for name in also_search]
    allowance = service.cap_this_run()
    reports = [_stored_issue(service, repository, named)] if named else _reports_in(Path(source))
    for report in reports:
        issue = as_filed_in(repository, report, service)
        verdict = service.triager(repository, also).triage(issue, request_for(issue))
        comment = render_comment(issue, verdict, repository.config)
        if as_json:
            say_json(verdict_json(verdict, comment, repository.name))
        else:
            show_answer(issue, verdict, comment)
    if allowance.warning:
        click.echo(allowance.warning, err=True)


def show_answer(issue: Issue, verdict: Verdict, comment: str | None) -> None:
    say(f"#{issue.number} {issue.title}" if issue.number else issue.title or "The pasted text", bold=True)
    if verdict.errors:
        source = f", in {verdict.error_file}" if verdict.error_file else ""
        say(f"  Root error{source}: {shortened(verdict.errors[0], 200)}", dim=True)
    if comment:
        say("  seenit would comment:\n", fg="green")
        show_markdown(comment)
    else:
        say(f"  seenit stays silent: {verdict.silence}.", fg="yellow")
        plausible = [match for match in verdict.considered if match.confidence >= WORTH_SHOWING]
        for match in plausible:
            reporters = f", from {match.earlier_reporters:,} reporters" if match.earlier_reporters > 1 else ""
            say(f"    {match.label} {match.title} ({how_it_ended(match, verdict.created_at)}){reporters}", dim=True)
    say()


def _issue_named(source: str, repo: str | None) -> re.Match[str] | None:
    """None for a file, even one with a name such as 12."""
    if os.path.exists(source):  # noqa: PTH110 - pathlib raises an error for an address too long to be a file's name
        return None
    named = _STORED_ISSUE.fullmatch(source.strip())
    if named is None and source.lower().startswith(("http://", "https://")):
        raise UserError(f"{source} is not an issue's address, which ends in /OWNER/NAME/issues/NUMBER")
    if named and (named["kind"] or "").lower() == "pull":
        raise UserError(f"{source} is a pull request, and seenit stores only issues")
    if named and repo and (named["repository"] or repo).lower() != repo.lower():
        raise UserError(f"{source} is not in {repo}: leave --repo out")
    return named


def _stored_issue(service: Service, repository: Repository, named: re.Match[str]) -> Issue:
    number = int(named["number"])
    issue = service.knowledge(repository).thread(number) if number <= MAX_NUMBER else None
    if issue is None:
        advice = f"If it is new, run `seenit sync {repository.name}`. Pull requests are not stored"
        raise UserError(f"{repository.name} has no stored issue {number}. {advice}")
    host = urlsplit(issue.url).netloc.lower()
    if host and named["host"] and named["host"].lower() != host:
        raise UserError(f"The stored {repository.name} is on {host}, not on {named['host']}")
    return issue


def _reports_in(source: Path) -> list[Issue]:
    """All are read before any is answered, so that a broken file gives an error and no half result."""
    if source.is_dir() or is_named_like_export(source):
        return list(read_export(source, drafts=True))
    name = "standard input" if str(source) == "-" else str(source)
    raw = sys.stdin.buffer.read() if str(source) == "-" else source.read_bytes()
    if raw.startswith(GZIP_MAGIC):
        raise UserError(f"{name} is compressed: unpack it, or give a file whose name ends in .gz")
    text = raw.decode(json.detect_encoding(raw), errors="replace")
    if not text.strip():
        raise UserError(f"{name} is empty: give issues as JSON, or a log")
    return list(parse_export(text, name, drafts=True)) if looks_like_export(text) else [pasted_report(text)]
