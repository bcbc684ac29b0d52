"""A backtest as one HTML page that needs nothing else."""

import base64
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import islice

import yaml
from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from bot.answering.wording import render_comment
from bot.settings.repository import Config
from bot.web.backlog_wording import compared
from bot.web.comparison import Comparison, compare
from bot.web.filters import add_filters, style_sheet
from models.cores import spread
from models.evaluation.backtest import Replayed
from models.evaluation.grading import Pair, draw_sample
from models.evaluation.scorecard import Scorecard
from models.matching.model import Model
from models.policy import NO_CORRECTIONS, Eagerness, Policy
from models.problems.backlog.rows import Backlog, Row
from models.problems.backlog.twins import Twins
from models.problems.recurring import recurring_errors
from training_data.history import as_filed, as_of
from training_data.records import Issue

ERRORS_SHOWN = 20
BACKLOG_ROWS = 10
BACKLOG_MEMBERS = 3  # shown in each row
BACKLOG_REACH = 1500  # how many of the newest open issues are compared


@dataclass(frozen=True, slots=True)
class _ToGrade:
    pair: Pair
    comparison: Comparison
    error_in: int | None
    comment: str | None


def html_report(
    name: str, tracker: Sequence[Issue], model: Model, rows: Sequence[Replayed], card: Scorecard, config: Config
) -> str:
    """`model` is of the whole tracker."""
    environment = Environment(loader=PackageLoader("bot.web"), autoescape=True)
    add_filters(environment)
    threads = {issue.number: issue for issue in tracker}
    sample = draw_sample(rows, seed=name.casefold())
    script = _static("estimate.js") + _static("grading.js")
    errors = list(islice(recurring_errors(model, threads.get), ERRORS_SHOWN + 1))
    return environment.get_template("report.html").render(
        name=name,
        style=style_sheet() + _static("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        rows=rows,
        card=card,
        eagerness=config.eagerness,
        is_default="eagerness" not in config.model_fields_set,
        to_grade=[_to_grade(pair, threads, config, model.reading.boilerplate) for pair in sample.pairs],
        sizes={" ".join(stratum): size for stratum, size in sample.sizes.items()},
        marks=what_marks_say(card, config.eagerness),
        settings_files={setting: _settings_file(config, setting) for setting in card.tallies},
        backlog=list(_backlog(model, threads, config.policy)),
        backlog_reach=BACKLOG_REACH,
        errors=errors[:ERRORS_SHOWN],
        has_more_errors=len(errors) > ERRORS_SHOWN,
        until=max(issue.created_at for issue in tracker),
    )


def what_marks_say(card: Scorecard, eagerness: Eagerness) -> list[str]:
    """For the page and the terminal alike. Marks miss too much to rank the settings, so only one is scored."""
    marked = f"People marked {card.duplicates:,} of these {card.issues:,} issues as a duplicate"
    if not card.has_enough_marks:
        return [f"{marked}: too few marks to judge by. That takes at least {card.marks_needed:,}."]
    said = [f"{marked}. For {card.found:,} of those, seenit ranked the original in its first three."]
    if (tally := card.tallies[eagerness]).named_a_duplicate:
        said += [
            f"At {eagerness}, at least {tally.named_a_duplicate:,} of {tally.comments:,} comments named a duplicate.",
            "That is a floor: people mark fewer than half of all duplicates, and never a merely useful pointer.",
        ]
    return said


def _to_grade(pair: Pair, threads: Mapping[int, Issue], config: Config, boilerplate: frozenset[int]) -> _ToGrade:
    """Both reports are as they stood when the comment would have been posted."""
    issue = pair.row.issue
    verdict = pair.row.verdict_at[config.eagerness if config.eagerness in pair.stratum else pair.stratum[0]]
    match = verdict.listed[0]
    comparison = compare(
        as_filed(issue),
        as_of(threads[match.number], issue.created_at),
        match.confidence,
        match.shared_error,
        match.shared_terms,
        boilerplate=boilerplate,
        policy=config.policy,
    )
    return _ToGrade(pair, comparison, match.error_in, render_comment(as_filed(issue), verdict, config))


def _backlog(model: Model, threads: Mapping[int, Issue], policy: Policy) -> Iterator[tuple[Row, list[Comparison]]]:
    twins = Twins(model, threads.get, NO_CORRECTIONS)
    newest = [threads[number] for number in sorted(twins.waiting())[-BACKLOG_REACH:]]
    found = [twin for each in spread(lambda issue: list(twins.twins_of(issue)), newest) for twin in each]
    for row in Backlog(model, threads.get, policy, NO_CORRECTIONS, {}).rows(found)[:BACKLOG_ROWS]:
        lead, boilerplate = threads[row.lead.number], model.reading.boilerplate
        members = row.members[:BACKLOG_MEMBERS]
        if not row.is_long_shot:
            yield row, [compared(threads[m.entry.number], lead, m.evidence, boilerplate, policy) for m in members]


def _settings_file(config: Config, eagerness: Eagerness) -> str:
    """It keeps the repository's other settings, so that it can replace the file that is there."""
    others = config.model_dump(mode="json", exclude_defaults=True, exclude={"eagerness"})
    return yaml.safe_dump({"eagerness": eagerness, **others}, sort_keys=False, allow_unicode=True)


def _static(name: str) -> Markup:
    return Markup(files("bot.web").joinpath("static", "report", name).read_text(encoding="utf-8"))
