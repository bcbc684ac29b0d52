"""The backtest's second opinion: it counts the requests, says so, and only then makes them."""

import sys
from collections.abc import Iterator, Sequence

import click

from bot.answering.second_opinion.allowance import ForOneRun
from bot.answering.second_opinion.question import question_about
from bot.answering.second_opinion.reviewer import Consultation, Question, Reviewer
from bot.cli.terminal import counted, watched
from bot.errors import UserError
from bot.settings.environment import Settings, load_settings
from bot.store import repositories
from bot.store.database import open_database
from models.evaluation.backtest import Replayed
from models.policy import Policy
from training_data.history import as_filed, as_of
from training_data.records import Issue


def reviewers_settings() -> Settings:
    if not (settings := load_settings()).reviewer_url:
        raise UserError("--second-opinion needs a server to ask: set SEENIT_REVIEWER_URL")
    return settings


def opinions_on(
    rows: Sequence[Replayed], tracker: Sequence[Issue], name: str, policy: Policy, settings: Settings
) -> dict[int, dict[int, bool]]:
    """For each issue, the answers to what its verdict found worth asking."""
    database, allowance = open_database(settings), ForOneRun(0)
    reviewer, stored = Reviewer(settings, database, allowance), database.query(repositories.by_name, name)
    asked = list(_questions(rows, tracker, stored.id if stored else None, policy))
    every = [question for questions in asked for question in questions]
    new = sum(reviewer.remembered(question) is None for question in every)
    cached = counted(len(every) - new, "more answer")
    click.echo(f"This will make {counted(new, 'request')} to {reviewer.server.host}. The cache has {cached}.", err=True)
    if new and sys.stdin.isatty():
        click.confirm("Go on?", abort=True, err=True)
    allowance.most = new + 1  # one more for a server that refuses the options
    opinions = {}
    for questions in watched(asked, "Asking", len(asked)):
        consultation = Consultation(reviewer)
        answers = ((question.other, consultation.answer(question)) for question in questions)
        opinions[questions[0].number] = {other: same for other, same in answers if same is not None}
    if missing := len(every) - sum(map(len, opinions.values())):
        click.echo(f"{counted(missing, 'question')} got no answer. {allowance.warning or ''}".strip(), err=True)
    return opinions


def _questions(
    rows: Sequence[Replayed], tracker: Sequence[Issue], repository_id: int | None, policy: Policy
) -> Iterator[list[Question]]:
    issues = {issue.number: issue for issue in tracker}
    for row in (row for row in rows if row.verdict.worth_asking):
        new, others = as_filed(row.issue), (as_of(issues[n], row.issue.created_at) for n in row.verdict.worth_asking)
        yield [Question(repository_id, new.number, each.number, question_about(new, each, policy)) for each in others]
