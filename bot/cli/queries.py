"""Commands that ask what the store knows. They change and post nothing."""

import gzip
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from bot.answering.pasted import pasted_report
from bot.answering.wording import how_it_ended, render_comment, render_workaround
from bot.cli.terminal import counted, json_option, open_repository, repo_option, say, say_json, show_markdown
from bot.errors import UserError
from bot.store import issues
from models.problems.recurring import RecurringError
from models.safe_markdown import code_span, link, shortened
from models.verdict import Verdict, Workaround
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

    With -, it reads standard input. It stores and posts nothing.
    """
    service, repository = open_repository(repo)
    for issue in _reports_in(source):
        verdict = service.knowledge(repository).triage(issue)
        comment = render_comment(issue, verdict, repository.config)
        if as_json:
            say_json(_verdict_json(verdict, comment))
        else:
            show_answer(issue, verdict, comment)


@click.command()
@repo_option
@json_option
@click.option("--markdown", is_flag=True, help="Write a known-issues page.")
@click.option("--min-issues", type=_COUNT, default=2, show_default=True, help="How often an error must recur.")
@click.option("--limit", type=_COUNT, help="Show only this many errors.")
def errors(repo: str | None, as_json: bool, markdown: bool, min_issues: int, limit: int | None) -> None:
    """List the recurring errors, with their issues and best workaround."""
    if as_json and markdown:
        raise UserError("Choose one of --json and --markdown")
    service, repository = open_repository(repo)
    found = service.knowledge(repository).recurring_errors(at_least=min_issues, limit=limit)
    if markdown:
        say(f"# Known issues in {repository.name}")
    for error in found:
        if as_json:
            say_json(_error_json(error))
        elif markdown:
            say(_error_markdown(error))
        else:
            say(shortened(error.text, 300), bold=True)
            say(f"    {_how_often(error)}: {' '.join(f'#{issue.number}' for issue in error.issues)}")
            if error.workaround:
                show_markdown(render_workaround(error.workaround))
            say()
    if not found:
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
            say(f"    #{match.number} {match.title} ({how_it_ended(match, verdict.created_at)})", dim=True)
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
    keys = ("number", "url", "title", "confidence", "same_error", "outcome", "left_out")
    matches = [_attributes(match, keys) | {"confidence": round(match.confidence, 4)} for match in verdict.matches]
    return {
        "number": verdict.number,
        "errors": [{"text": text} for text in verdict.errors],
        "matches": matches,
        "workarounds": list(map(_workaround_json, verdict.workarounds)),
        "comment": comment,
        "silence": None if comment else verdict.silence,
    }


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
    }


def _error_markdown(error: RecurringError) -> str:
    links = ", ".join(link(f"#{issue.number}", issue.url) for issue in error.issues)
    workaround = f"\n\n{render_workaround(error.workaround)}" if error.workaround else ""
    return f"\n## {code_span(shortened(error.text, 200))}\n\n{_how_often(error)}: {links}{workaround}"


def _how_often(error: RecurringError) -> str:
    count = counted(len(error.issues), "issue")
    return f"{count}, first seen {error.first_seen:%Y-%m-%d}, last {error.last_seen:%Y-%m-%d}"
