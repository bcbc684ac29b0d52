"""A backtest as one HTML page that needs nothing else."""

import math
from collections.abc import Sequence
from itertools import islice

from jinja2 import Environment, PackageLoader

from bot.answering.wording import render_comment
from bot.settings.repository import Config
from bot.web.filters import add_filters, style_sheet
from models.evaluation.backtest import Replayed
from models.evaluation.scorecard import Scorecard, samples
from models.problems.recurring import recurring_errors
from models.training import build_index
from training_data.records import Issue

COMMENTS_SHOWN = 40
ERRORS_SHOWN = 20


def html_report(name: str, tracker: Sequence[Issue], rows: Sequence[Replayed], card: Scorecard, config: Config) -> str:
    environment = Environment(loader=PackageLoader("bot.web"), autoescape=True)
    add_filters(environment)
    model, threads = build_index(lambda: tracker, config.policy), {issue.number: issue for issue in tracker}
    points = [
        (str(setting), tally.comments / card.issues, tally.named_a_duplicate / tally.comments)
        for setting, tally in card.tallies.items()
        if tally.comments
    ]
    return environment.get_template("report.html").render(
        name=name,
        style=style_sheet(),
        rows=rows,
        card=card,
        eagerness=config.eagerness,
        points=points,
        coverage_end=_axis_end([coverage for _, coverage, _ in points], 0.04),
        precision_end=_axis_end([precision for _, _, precision in points], 0.2),
        comments=[(row.issue, render_comment(row.issue, row.verdict, config)) for row in samples(rows, COMMENTS_SHOWN)],
        errors=list(islice(recurring_errors(model, threads.get), ERRORS_SHOWN)),
        until=max(issue.created_at for issue in tracker),
    )


def _axis_end(values: list[float], step: float) -> float:
    return min(math.ceil(max(values, default=0) * 1.15 / step) * step, 1) or step
