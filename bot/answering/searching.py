"""Triage in a repository and its siblings: the one way in for the service, the Action, `check` and Look up."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from bot.answering.second_opinion.reviewer import Reviewer
from bot.answering.second_opinion.triaging import Triager
from bot.learning.knowledge import Knowledge
from bot.store import siblings
from bot.store.siblings import Sibling
from bot.store.tables import Repository
from models.request import CHECK, Request
from models.siblings import Tracker, policy_for_sibling, with_siblings
from models.verdict import Verdict
from training_data.records import Issue
from training_data.sibling_links import Reference


class Searcher:
    """For one job or one page, as its triagers are. Each model is let go before the next is asked for."""

    def __init__(self, knowledge: Knowledge, reviewer: Reviewer | None, also: Sequence[Repository] = ()) -> None:
        """`also` are searched on the operator's word, so they are only for an answer that is not posted."""
        self._knowledge, self._reviewer, self._also = knowledge, reviewer, also
        self._triagers = {knowledge.repository.id: Triager(knowledge, reviewer)}
        self._passed_over: set[int] = set()

    def triage(
        self,
        issue: Issue,
        request: Request = CHECK,
        *,
        may_ask: bool = True,
        keep: Collection[int] = (),
        posted_elsewhere: Collection[Reference] = (),
    ) -> Verdict:
        """`posted_elsewhere` are the siblings' issues that the comment lists. The rest is as for a `Triager`."""
        home = self._knowledge.repository
        at_home = partial(self._triagers[home.id].triage, may_ask=may_ask, keep=keep)
        own = at_home(issue, request)
        if not (others := [self.tracker(each, may_ask=may_ask) for each in self._searched()]):
            return own
        ours = replace(self.home(), triage=at_home)
        return with_siblings(issue, own, ours, others, home.config.policy, request, posted_elsewhere)

    def home(self) -> Tracker:
        taken = (each.repository.name_key for each in self._searched())
        former_names = frozenset(self._knowledge.repository.former_names).difference(taken)
        return self._knowledge.as_tracker(former_names)

    def pass_over(self, sibling: Repository) -> None:
        self._passed_over.add(sibling.id)

    def tracker(self, sibling: Sibling, *, may_ask: bool = False) -> Tracker:
        theirs = sibling.repository
        policy = policy_for_sibling(self._knowledge.policy(), theirs.config.policy)
        knowledge = replace(self._knowledge, repository=theirs, visitors_policy=policy)
        triager = self._triagers.setdefault(theirs.id, Triager(knowledge, self._reviewer))

        def triage(issue: Issue, request: Request) -> Verdict:
            return triager.triage(issue, request, may_ask=may_ask, keep=request.posted)

        return replace(knowledge.as_tracker(sibling.names), triage=triage)

    def _searched(self) -> list[Sibling]:
        home = self._knowledge.repository
        named = self._knowledge.database.query(siblings.searched_by, home) if home.config.also_search else []
        extra = [Sibling(each, frozenset({each.name_key})) for each in self._also]
        by_id = {each.repository.id: each for each in (*extra, *named)}
        return [each for key, each in by_id.items() if key != home.id and key not in self._passed_over]
