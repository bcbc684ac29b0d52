"""Triage with a second opinion if one is set, in one repository."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from bot.answering.second_opinion.question import question_about
from bot.answering.second_opinion.reviewer import Consultation, Question, Reviewer
from bot.learning.knowledge import Knowledge
from bot.store import opinions
from models.request import CHECK, Purpose, Request
from models.triage import with_second_opinion
from models.verdict import Verdict
from training_data.records import Issue


class Triager:
    """For one job or one page, since it does not try a failed question again."""

    def __init__(self, knowledge: Knowledge, reviewer: Reviewer | None) -> None:
        self._knowledge = knowledge
        self._consultations = defaultdict[int, Consultation](partial(Consultation, reviewer)) if reviewer else None

    def triage(
        self, issue: Issue, request: Request = CHECK, *, may_ask: bool = True, keep: Collection[int] = ()
    ) -> Verdict:
        """Without `may_ask`, nothing is sent, and only stored answers count.

        `keep` are the matches that a posted comment stands behind.
        """
        if self._consultations is None:
            return self._knowledge.triage(issue, request)
        consultation, repository = self._consultations[issue.number], self._knowledge.repository

        def answer_about(number: int) -> bool | None:
            if (other := self._knowledge.thread(number)) is None:
                return None
            text = question_about(issue, other, repository.config.policy)
            return consultation.answer(Question(repository.id, issue.number, number, text), may_ask=may_ask)

        def ask(numbers: Sequence[int]) -> dict[int, bool]:
            answers = {number: same for number in numbers if (same := answer_about(number)) is not None}
            missing = [number for number in numbers if number not in answers]
            # Every report from another repository comes under one number, so no refusal there is known to be its own.
            has_a_past = keep or (request.purpose is Purpose.ANSWER and not request.visit)
            return answers | (self._as_before(issue, keep, missing) if has_a_past and missing else {})

        verdict = with_second_opinion(partial(self._knowledge.triage, issue), ask, request)
        return replace(verdict, unreviewed_because=consultation.trouble)

    def _as_before(self, issue: Issue, posted: Collection[int], unanswered: list[int]) -> dict[int, bool]:
        """An issue neither loses a posted match, nor gains one that was turned down, for want of an answer."""
        kept = set(self._knowledge.reports_with(posted))
        refused = self._knowledge.database.query(opinions.last_refused, self._knowledge.repository.id, issue.number)
        decided = kept.union(self._knowledge.reports_with(refused))  # an edit may make another of them the closest
        return {number: number in kept for number in unanswered if number in decided}
