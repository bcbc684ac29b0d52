"""Commands that ask what the store knows. They change and post nothing."""

import gzip
import json
import sys
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from bot.answering.pasted import pasted_report, request_for
from bot.answering.wording import how_it_ended, render_comment, render_workaround
from bot.cli.known_issues_page import known_issues_page
from bot.cli.terminal import (
    counted,
    json_option,
    open_repository,
    repo_option,
    say,
    say_json,
    show_markdown,
    since_time,
)
from bot.clock import now
from bot.errors import UserError
from bot.store import issues
from bot.web.look_up import as_filed_in
from bot.web.problem_wording import state_of, title_of, what_fixed_it
from models.problems.recurring import RecurringError, Selection
from models.safe_markdown import shortened
from models.secrets import mask_secrets
from models.verdict import Match, Verdict, Workaround
from training_data.exports import looks_like_export, parse_export, read_export
from training_data.github_json import MAX_NUMBER
from training_data.records import Issue

WORTH_SHOWING = 0.1  # a match with less confidence than this is probably unrelated
_COUNT = click.IntRange(1)


@click.command()
@click.argument("source", metavar="FILE|-", type=click.Path(path_type=Path, allow_dash=True))
@repo_option
@json_option
def check(source: Path, repo: str | None, as_json: bool) -> None:
    """Triage the issues in an export, or one pasted log.

    With -, it reads standard input. It posts nothing, and stores none of the text.
    """
    service, repository = open_repository(repo)
    allowance = service.cap_this_run()
    for report in _reports_in(source):
        issue = as_filed_in(repository, report, service)
        verdict = service.triager(repository).triage(issue, request_for(issue))
        comment = render_comment(issue, verdict, repository.config)
        if as_json:
            say_json(_verdict_json(verdict, comment))
        else:
            show_answer(issue, verdict, comment)
    if allowance.warning:
        click.echo(allowance.warning, err=True)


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
            say_json(_error_json(error))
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
            say_json({"number": issue.number, "url": issue.url, "workarounds": list(map(_workaround_json, found))})
        elif found or numbers:
            say(f"#{issue.number} {issue.title}", bold=True)
            show_markdown("\n\n".join(map(render_workaround, found)) or "No workaround in this thread.")
            say()


def show_answer(issue: Issue, verdict: Verdict, comment: str | None) -> None:
    say(f"#{issue.number} {issue.title}" if issue.number else issue.title or "The pasted text", bold=True)
    if verdict.errors:
        say(f"  Root error: {shortened(verdict.errors[0], 200)}", dim=True)
    if comment:
        say("  seenit would comment:\n", fg="green")
        show_markdown(comment)
    else:
        say(f"  seenit stays silent: {verdict.silence}.", fg="yellow")
        for match in (match for match in verdict.matches if match.confidence >= WORTH_SHOWING):
            reporters = f", from {match.earlier_reporters:,} reporters" if match.earlier_reporters > 1 else ""
            say(f"    #{match.number} {match.title} ({how_it_ended(match, verdict.created_at)}){reporters}", dim=True)
    say()


def _show_error(error: RecurringError) -> None:
    lead = error.lead
    regression = f", may be a regression of #{lead.regression_of.number}" if lead.regression_of else ""
    say(shortened(error.clean_text or error.text, 300), bold=True)
    say(f"    #{lead.entry.number} {title_of(lead.entry)} ({state_of(error).lower()}{regression})")
    say(f"    {_how_often(error)}: {' '.join(f'#{issue.number}' for issue in error.issues)}")
    if fix := what_fixed_it(error):
        show_markdown(fix)
    elif error.workaround:
        show_markdown(render_workaround(error.workaround))
    say()


def _reports_in(source: Path) -> Iterable[Issue]:
    """All are read before any is answered, so that a broken file gives an error and no half result."""
    if source.is_dir() or source.suffix.lower() in (".json", ".jsonl", ".ndjson", ".gz"):
        return list(read_export(source, drafts=True))
    name = "standard input" if str(source) == "-" else str(source)
    raw = sys.stdin.buffer.read() if str(source) == "-" else source.read_bytes()
    if raw.startswith(gzip.compress(b"")[:2]):
        raise UserError(f"{name} is compressed: unpack it, or give a file whose name ends in .gz")
    text = raw.decode(json.detect_encoding(raw), errors="replace")
    if not text.strip():
        raise UserError(f"{name} is empty: give issues as JSON, or a log")
    return list(parse_export(text, name, drafts=True)) if looks_like_export(text) else [pasted_report(text)]


def _verdict_json(verdict: Verdict, comment: str | None) -> dict[str, Any]:
    return {
        "number": verdict.number,
        "errors": [{"text": text} for text in verdict.errors],
        "matches": list(map(_match_json, verdict.matches)),
        "workarounds": list(map(_workaround_json, verdict.workarounds)),
        "comment": comment,
        "silence": None if comment else verdict.silence,
    }


def _match_json(match: Match) -> dict[str, Any]:
    keys = ("number", "url", "title", "same_error", "outcome", "left_out", "earlier_reporters", "may_be_regression")
    fix = asdict(match.fix) if match.fix else None
    return _attributes(match, keys) | {"confidence": round(match.confidence, 4), "fix": fix}


def _workaround_json(found: Workaround) -> dict[str, Any]:
    return _attributes(found, ("url", "text", "confirmed", "failed", "caution", "unchecked"))


def _attributes(record: object, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names}


def _error_json(error: RecurringError) -> dict[str, Any]:
    return {
        "text": error.text,
        "count": len(error.issues),
        "first_seen": error.first_seen.isoformat(),
        "last_seen": error.last_seen.isoformat(),
        "issues": [issue.number for issue in error.issues],
        "workarounds": [_workaround_json(error.workaround)] if error.workaround else [],
        "lead": error.lead.entry.number,
        "title": mask_secrets(error.lead.entry.title),
        "outcome": error.lead.entry.outcome,
        "fix": asdict(error.fix) if error.fix else None,
        "may_be_regression": error.lead.regression_of is not None,
    }


def _how_often(error: RecurringError) -> str:
    count = counted(len(error.issues), "issue")
    return f"{count}, first seen {error.first_seen:%Y-%m-%d}, last {error.last_seen:%Y-%m-%d}"
