"""What the Issues page shows of one issue: what seenit said, each match beside it, and what people made of those."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from bot.answering.wording import render_comment
from bot.service import Service
from bot.store import answers, choices, issues
from bot.store.corrections import PAGES
from bot.store.tables import Answer, Correction, Repository
from bot.web.comparison import Comparison, compare
from models.problems.choosing import WITHDRAWN
from models.request import Purpose, Request
from models.verdict import Match, Verdict
from training_data.marks import find_marks
from training_data.records import Issue

Standing = Literal["imported", "waiting", "commented", "draft", "silent"]


@dataclass(frozen=True, slots=True)
class Pair:
    number: int
    match: Match | None  # None if only someone's choice or command names it
    said: Correction | None
    comparison: Callable[[], Comparison]  # it reads both reports, so it is made only if it is shown

    @property
    def is_chosen(self) -> bool:
        return self.said is not None and self.said.author == PAGES

    @property
    def is_folded(self) -> bool:
        return not self.said and bool(self.match and self.match.left_out)


@dataclass(frozen=True, slots=True)
class Card:
    issue: Issue
    answer: Answer | None
    verdict: Verdict | None
    comment: str | None
    is_changing: bool  # `comment` already shows a choice that a worker has yet to carry out
    pairs: list[Pair]
    originals: list[int]

    @property
    def standing(self) -> Standing:
        if self.answer is None:
            return "imported"
        if self.answer.comment_id:
            return "commented"
        if not self.answer.silence:
            return "waiting"
        return "draft" if self.comment else "silent"


def cards_for(service: Service, repository: Repository, numbers: Sequence[int]) -> list[Card]:
    with service.database.read() as session:
        threads = {issue.number: issue for issue in issues.threads(session, repository.id, numbers)}
        answered = answers.among(session, repository.id, numbers)
        said = choices.about(session, repository.id, numbers)

    def card_for(number: int) -> Card:
        by_match = {int(row.target): row for row in said if row.number == number}
        return _card(service, repository, threads[number], answered.get(number), by_match)

    return [card_for(number) for number in numbers if number in threads]


def _card(
    service: Service, repository: Repository, issue: Issue, answer: Answer | None, said: dict[int, Correction]
) -> Card:
    rejected = {number for number, row in said.items() if row.kind == "distinct"}
    if answer:
        stored = answers.verdict_of(answer)
        verdict = stored and _as_chosen(stored, rejected, answer.set_aside)
    else:  # looking at a page stores nothing, and sends nothing for a second opinion
        stored = verdict = service.triager(repository).triage(issue, Request(Purpose.ANSWER), may_ask=False)
    is_changing, comment = verdict != stored, answer.body if answer else None
    if verdict and (is_changing or not answer):
        comment = render_comment(issue, verdict, repository.config)
    marked = {mark.original for mark in find_marks(issue) if mark.duplicate == issue.number}
    pairs = _pairs(service, repository, issue, verdict.matches if verdict else (), said)
    return Card(issue, answer, verdict, comment, is_changing, pairs, sorted(marked.union(said) - rejected))


def _as_chosen(verdict: Verdict, rejected: set[int], set_aside: Collection[int]) -> Verdict:
    """As it will be once the issue's job has run."""

    def as_chosen(match: Match) -> Match:
        if not rejected.isdisjoint(match.group):
            return replace(match, left_out=match.left_out or WITHDRAWN)
        return replace(match, left_out=None) if match.number in set_aside and match.left_out == WITHDRAWN else match

    changed = replace(verdict, matches=tuple(map(as_chosen, verdict.matches)))
    if changed == verdict:
        return verdict
    sources = {number for match in changed.listed for number in match.group}
    return replace(changed, workarounds=tuple(each for each in verdict.workarounds if each.number in sources))


def _pairs(
    service: Service, repository: Repository, issue: Issue, matches: Sequence[Match], said: dict[int, Correction]
) -> list[Pair]:
    """Strongest first, an order that no choice changes."""
    by_number = {match.number: match for match in matches}
    others = service.database.query(issues.threads, repository.id, {*by_number, *said})
    if not others:
        return []
    policy = repository.config.policy
    with service.models.model(repository.id, policy) as model:
        boilerplate = model.reading.boilerplate

    def pair_with(other: Issue) -> Pair:
        match = by_number.get(other.number)
        evidence = (match.confidence, match.shared_error, match.shared_terms) if match else (None, None, ())
        comparison = partial(compare, issue, other, *evidence, boilerplate=boilerplate, policy=policy)
        return Pair(other.number, match, said.get(other.number), comparison)

    return sorted(map(pair_with, others), key=lambda pair: -pair.match.confidence if pair.match else 0)
