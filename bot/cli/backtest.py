"""`seenit backtest`. It imports the store and GitHub's client only when they are needed, to save memory."""

import json
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

import click

from bot.answering.wording import render_comment
from bot.cli.terminal import counted, repository_name, say, show_markdown, show_table, since_time, watched, working
from bot.errors import UserError
from bot.settings.repository import Config
from bot.web.report import html_report, what_marks_say
from models.ahead import knowing, merged
from models.cores import using_cores
from models.evaluation.backtest import Replay, Replayed, in_filing_order, posts_read
from models.evaluation.scorecard import Scorecard, samples, score
from training_data.exports import is_named_like_export, read_export
from training_data.links import repository_of
from training_data.records import Issue

SAMPLES_SHOWN = 3
_FILE_OR_STDOUT = click.Path(path_type=Path, allow_dash=True)


@click.command()
@click.argument("source", metavar="PATH|OWNER/NAME")
@click.option("--since", metavar="TIME", help="Answer only issues filed from then on, such as 2025-01-31.")
@click.option("--last", metavar="N", type=click.IntRange(1), help="Answer only the newest N issues.")
@click.option("--predictions", type=_FILE_OR_STDOUT, help="Write a JSON line for each issue.")
@click.option("--html", type=click.Path(path_type=Path), help="Write one self-contained page, with comments to grade.")
@click.option("--second-opinion", is_flag=True, help="Ask SEENIT_REVIEWER_URL too, after saying how many times.")
def backtest(
    source: str, since: str | None, last: int | None, predictions: Path | None, html: Path | None, second_opinion: bool
) -> None:
    """Replay a tracker, and report what would have been said and how often rightly.

    A path is an export, and needs no import. OWNER/NAME is synced from GitHub first. Nothing is posted.
    """
    start = since_time(since) if since else None
    for output in filter(None, (predictions, html)):
        if not output.parent.is_dir() or output.is_dir() or output.resolve() == Path(source).resolve():
            raise UserError(f"Cannot write to {output}: name a new file in a folder that exists")
    if second_opinion:
        from bot.cli.backtest_opinions import opinions_on, reviewers_settings

        settings = reviewers_settings()
    name, tracker, config = _tracker(source)
    if last and last < len(tracker):
        start = max(filter(None, (start, tracker[-last].created_at)))
    with using_cores(), knowing(merged(watched(posts_read(tracker, config.policy), "Reading", len(tracker)))):
        past, rows = _replayed(tracker, start, last, config, None)
        if second_opinion and (opinions := opinions_on(rows, tracker, name, config.policy, settings)):
            del past  # or two models would be in memory
            past, rows = _replayed(tracker, start, last, config, opinions)
        card = score(rows, tracker)
        if predictions:
            with click.open_file(predictions, "w", encoding="utf-8") as file:
                file.writelines(f"{json.dumps(_prediction(row))}\n" for row in rows)
        if str(predictions) != "-":
            _show_summary(name, rows, card, config, html)
        if html:
            with working("Writing the page"):
                page = html_report(name, tracker, past.present_model(), rows, card, config)
            html.write_text(page, encoding="utf-8", errors="replace")
            click.echo(f"The report is in {html}.", err=True)


def _replayed(
    tracker: list[Issue],
    start: datetime | None,
    last: int | None,
    config: Config,
    opinions: Mapping[int, Mapping[int, bool]] | None,
) -> tuple[Replay, list[Replayed]]:
    past = Replay(tracker, config.policy, opinions)
    total = sum(start is None or issue.created_at >= start for issue in tracker)
    rows = list(watched(past.answers(start), "Replaying with the answers" if opinions else "Replaying", total))
    return past, rows[-last:] if last else rows  # several issues may have been filed in the first one's second


def _tracker(source: str) -> tuple[str, list[Issue], Config]:
    name = repository_name(source)
    if name is None and not Path(source).exists():
        raise UserError(f"{source} is neither a file nor a repository's OWNER/NAME")
    if name is None or Path(source).exists() or is_named_like_export(Path(source)):
        tracker, config = in_filing_order(read_export(Path(source))), Config()
        name = next((repository_of(issue.url) for issue in tracker), None) or Path(source).name
    else:
        from bot.cli.backtest_stored import synced_tracker

        threads, config = synced_tracker(name)
        tracker = in_filing_order(threads)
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


def _show_summary(name: str, rows: list[Replayed], card: Scorecard, config: Config, html: Path | None) -> None:
    say(f"{name}: {counted(card.issues, 'issue')} replayed, each knowing only what came before it.\n", bold=True)
    table = []
    for setting, tally in card.tallies.items():
        label = f"{setting} (in force)" if setting == config.eagerness else setting
        share = f" ({tally.comments / card.issues:.0%})" if card.issues else ""
        table.append([label, f"{tally.comments:,}{share}", f"{tally.with_workaround:,}"])
    show_table(["Setting", "Comments", "Carried a workaround"], table)
    say("\n" + "\n".join(what_marks_say(card, config.eagerness)))
    if any(tally.comments for tally in card.tallies.values()):
        report = html or "the report that --html writes"
        say(f"To see how often each setting helps, grade a sample of its comments in {report}.")
    for row in samples(rows, SAMPLES_SHOWN):
        say(f"\nOn #{row.issue.number} {row.issue.title}\n", bold=True)
        show_markdown(render_comment(row.issue, row.verdict, config) or "")
