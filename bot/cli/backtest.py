"""`seenit backtest`."""

import json
from pathlib import Path

import click

from bot.answering.wording import render_comment
from bot.cli.backtest_opinions import opinions_on
from bot.cli.ingest import sync_with_progress
from bot.cli.terminal import counted, repository_name, say, show_markdown, show_table, since_time, watched
from bot.errors import UserError
from bot.service import Service
from bot.settings.environment import load_settings
from bot.settings.repository import Config
from bot.store import issues, repositories
from bot.web.report import html_report
from models.evaluation.backtest import Replayed, in_filing_order, replay
from models.evaluation.scorecard import Scorecard, samples, score
from training_data.exports import read_export
from training_data.links import repository_of
from training_data.records import Issue

SAMPLES_SHOWN = 3
_FILE_OR_STDOUT = click.Path(path_type=Path, allow_dash=True)


@click.command()
@click.argument("source", metavar="PATH|OWNER/NAME")
@click.option("--since", metavar="TIME", help="Answer only issues filed from then on, such as 2025-01-31.")
@click.option("--predictions", type=_FILE_OR_STDOUT, help="Write a JSON line for each issue.")
@click.option("--html", type=click.Path(path_type=Path), help="Write a report that is one self-contained page.")
@click.option("--second-opinion", is_flag=True, help="Ask SEENIT_REVIEWER_URL too, after saying how many times.")
def backtest(source: str, since: str | None, predictions: Path | None, html: Path | None, second_opinion: bool) -> None:
    """Replay a tracker, and report what would have been said and how often rightly.

    A path is an export, and needs no import. OWNER/NAME is synced from GitHub first. Nothing is posted.
    """
    start = since_time(since) if since else None
    for output in filter(None, (predictions, html)):
        if not output.parent.is_dir() or output.is_dir() or output.resolve() == Path(source).resolve():
            raise UserError(f"Cannot write to {output}: name a new file in a folder that exists")
    if second_opinion and not load_settings().reviewer_url:
        raise UserError("--second-opinion needs a server to ask: set SEENIT_REVIEWER_URL")
    name, tracker, config = _tracker(source)
    total = sum(not start or issue.created_at >= start for issue in tracker)
    rows = list(watched(replay(tracker, start, config.policy), "Replaying", total))
    if second_opinion and (opinions := opinions_on(rows, tracker, name, config.policy, load_settings())):
        rows = list(watched(replay(tracker, start, config.policy, opinions), "Replaying with the answers", total))
    card = score(rows, tracker)
    if predictions:
        with click.open_file(predictions, "w", encoding="utf-8") as file:
            file.writelines(f"{json.dumps(_prediction(row))}\n" for row in rows)
    if str(predictions) != "-":
        _show_summary(name, rows, card, config)
    if html:
        html.write_text(html_report(name, tracker, rows, card, config), encoding="utf-8", errors="replace")
        click.echo(f"The report is in {html}.", err=True)


def _tracker(source: str) -> tuple[str, list[Issue], Config]:
    name = repository_name(source)
    if name is None and not Path(source).exists():
        raise UserError(f"{source} is neither a file nor a repository's OWNER/NAME")
    if name is None or Path(source).exists() or source.lower().endswith((".json", ".jsonl", ".gz")):
        tracker, config = in_filing_order(read_export(Path(source))), Config()
        name = next((repository_of(issue.url) for issue in tracker), None) or Path(source).name
    else:
        service = Service(load_settings().with_any_token())
        repository = service.database.query(repositories.by_name, name)
        if repository is None or service.has_credentials:
            repository, _ = sync_with_progress(service, name)
        else:
            click.echo(f"There is no token to sync with, so this replays {name} as it is stored.", err=True)
        tracker, config = list(issues.history(service.database, repository.id)), repository.config
    if not tracker:
        raise UserError(f"{source} holds no issues")
    return name, tracker, config


def _prediction(row: Replayed) -> dict[str, object]:
    return {
        "number": row.issue.number,
        "candidates": row.verdict.candidates,
        "confidence": round(row.verdict.confidence, 5),
        "comment": bool(row.verdict.listed),
        "listed": [match.number for match in row.verdict.listed],
    }


def _show_summary(name: str, rows: list[Replayed], card: Scorecard, config: Config) -> None:
    def with_share(part: int, whole: int) -> str:
        return f"{part:,} ({part / whole:.0%})" if whole else str(part)

    say(f"{name}: {counted(card.issues, 'issue')} replayed, each knowing only what came before it.\n", bold=True)
    table = []
    for setting, tally in card.tallies.items():
        label = f"{setting} (in force)" if setting == config.eagerness else setting
        spoke, named = with_share(tally.comments, card.issues), with_share(tally.named_a_duplicate, tally.comments)
        table.append([label, spoke, named, tally.with_workaround])
    show_table(["Setting", "Comments", "Named a duplicate later marked", "Carried a workaround"], table)
    if card.has_enough_marks:
        found = with_share(card.found, card.duplicates)
        say(f"\nOf {card.duplicates:,} marked duplicates, {found} had their original in the first three.")
        say("People mark fewer than half of all true duplicates, so the shares above are a floor.")
    else:
        marks = counted(card.duplicates, "marked duplicate")
        say(f"\nThere are too few marks to judge by ({marks}). Read the comments instead.")
    for row in samples(rows, SAMPLES_SHOWN):
        say(f"\nOn #{row.issue.number} {row.issue.title}\n", bold=True)
        show_markdown(render_comment(row.issue, row.verdict, config) or "")
