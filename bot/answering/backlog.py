"""The backlog with a second opinion if one is set: the one way in for the command and the page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bot.answering.second_opinion.question import question_about
from bot.answering.second_opinion.reviewer import Consultation, Question
from bot.learning.knowledge import Knowledge
from bot.store import opinions
from models.problems.backlog.rows import MARKED, Pair, Row

_EVERY_ROW = slice(None)


@dataclass(frozen=True, slots=True)
class Reviewed:
    rows: list[Row]
    unreviewed_because: str | None = None


def reviewed_backlog(
    knowledge: Knowledge, consult: Callable[[], Consultation] | None, asked_about: slice = _EVERY_ROW
) -> Reviewed:
    """`consult` is called for each question, so the caller decides which of them share a time limit."""
    if consult is None:
        return Reviewed(knowledge.backlog({}))
    asked: set[Pair] = set()
    trouble = None
    while True:  # an answer regroups the rows, which may bring up new pairs
        rows = knowledge.backlog(knowledge.database.query(opinions.by_pair, knowledge.repository.id))
        pairs = [pair for pair in _unmarked_pairs(rows[asked_about]) if pair not in asked]
        if trouble or not pairs:
            return Reviewed(rows, trouble)
        asked.update(pairs)
        trouble = next(filter(None, (_ask(knowledge, consult(), pair) for pair in pairs)), None)


def _unmarked_pairs(rows: Sequence[Row]) -> list[Pair]:
    members = ((row, member) for row in rows for member in row.members if member.evidence.confidence < MARKED)
    return [frozenset((member.entry.number, row.lead.number)) for row, member in members]


def _ask(knowledge: Knowledge, consultation: Consultation, pair: Pair) -> str | None:
    """Says why there is no use in asking more. The answer is stored."""
    known, new = map(knowledge.thread, sorted(pair))
    if not (new and known):
        return None
    text = question_about(new, known, knowledge.repository.config.policy)
    answer = consultation.answer(Question(knowledge.repository.id, new.number, known.number, text))
    return (consultation.trouble or "its time ran out") if answer is None and consultation.is_over else None
