"""The Backlog page: open issues that may be closed for another, and a maintainer's choice about each."""

import time
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus

from flask import abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from bot.answering.backlog import reviewed_backlog
from bot.answering.closing import why_no_lead
from bot.answering.second_opinion.reviewer import Consultation
from bot.service import Service
from bot.store import Session, choices, corrections, issues, jobs
from bot.store.tables import Correction, Repository
from bot.web.backlog_wording import compared
from bot.web.comparison import Comparison
from bot.web.pages.status import why_dry
from models.problems.backlog.twins import Twin
from training_data.records import Issue

PAGE_SIZE = 10
# One request compares open issues for this long, and the page then reloads itself. A proxy waits some 30 seconds.
SECONDS_TO_COMPARE = 5


@dataclass(frozen=True, slots=True)
class Card:
    comparison: Comparison
    said: Correction | None
    is_closing: bool

    @property
    def is_chosen(self) -> bool:
        """On these pages, and so they can undo it."""
        return self.said is not None and self.said.author == corrections.PAGES


def backlog(service: Service, repository: Repository) -> ResponseReturnValue:
    knowledge = service.knowledge(repository)
    waiting, deadline = knowledge.yet_to_compare(), time.monotonic() + SECONDS_TO_COMPARE
    while waiting and time.monotonic() < deadline:
        knowledge.compare(waiting.pop())
    if waiting:
        return render_template("backlog_waiting.html", repository=repository, waiting=len(waiting)), {"Refresh": "1"}
    consultation = Consultation(service.reviewer) if service.reviewer else None
    review = partial(reviewed_backlog, knowledge, (lambda: consultation) if consultation else None)
    # Next counts from the end, since the rows that were cleared meanwhile have moved the rest up.
    if (left := request.args.get("left", type=int)) is not None:
        return _list_from(repository, len(review(slice(0)).rows) - left)
    start = max(request.args.get("start", 0, int), 0)
    shown = slice(start, start + PAGE_SIZE)
    reviewed = review(shown)
    if start and start >= len(reviewed.rows):
        return _list_from(repository, len(reviewed.rows) - PAGE_SIZE)
    rows = [
        (row, [_card(service, repository, each.entry.number, row.lead.number, each.evidence) for each in row.members])
        for row in reviewed.rows[shown]
    ]
    return render_template(
        "backlog.html", repository=repository, reviewed=reviewed, rows=rows, start=start, size=PAGE_SIZE
    )


def backlog_pair(service: Service, repository: Repository, number: int, lead: int) -> ResponseReturnValue:
    """One card, which is also what a choice leads to."""
    card = _card(service, repository, number, lead, service.knowledge(repository).twin(number, lead))
    return render_template(
        "backlog_pair.html",
        repository=repository,
        card=card,
        step=request.args.get("step"),
        start=request.args.get("start", 0, int),
        cannot_close=_why_it_cannot_close(service, repository, lead),
    )


def settle(service: Service, repository: Repository, number: int, lead: int) -> ResponseReturnValue:
    choice = request.form.get("choice")
    if choice == "close" and (because := _why_it_cannot_close(service, repository, lead)):
        abort(HTTPStatus.CONFLICT, f"Nothing was closed, because {because}.")
    with service.database.write() as session:
        stored = _stored_issues(session, repository, number, lead)
        if missing := {number, lead} - stored.keys():
            words = f"Nothing was changed, because #{min(missing)} is not stored. It may have been deleted or moved."
            abort(HTTPStatus.BAD_REQUEST, words)
        if number == lead or choice not in ("confirm", "reject", "undo", "ask", "cancel", "close"):
            abort(HTTPStatus.BAD_REQUEST, "That is not a choice about two stored issues.")
        if choice not in ("ask", "cancel") and not stored[number].is_open:
            abort(HTTPStatus.CONFLICT, f"Nothing was changed, because #{number} has been closed.")
        if choice == "undo":
            choices.undo(session, repository, number, lead, request.form.get("undoes"))
        elif choice in ("confirm", "reject", "close"):
            choices.choose(session, repository, "distinct" if choice == "reject" else "duplicate", number, lead)
        if choice == "close":
            corrections.note_closing(session, repository.id, number, lead)
            jobs.add(session, "close", repository, number)
    start, step = request.form.get("start", 0, int), "close" if choice == "ask" else None
    return redirect(
        url_for(".backlog_pair", repository_id=repository.id, number=number, lead=lead, start=start, step=step)
    )


def _list_from(repository: Repository, start: int) -> ResponseReturnValue:
    return redirect(url_for(".backlog", repository_id=repository.id, start=max(start, 0)))


def _why_it_cannot_close(service: Service, repository: Repository, lead: int) -> str | None:
    if (stored := service.knowledge(repository).thread(lead)) and (because := why_no_lead(stored)):
        return because
    if repository.config.mode == "off":
        return "the mode is off"
    dry_because = why_dry(service, repository)
    return f"this is a dry run: {dry_because}" if dry_because else None


def _stored_issues(session: Session, repository: Repository, *numbers: int) -> dict[int, Issue]:
    """A discussion has no place in the backlog."""
    return {each.number: each for each in issues.threads(session, repository.id, numbers) if not each.is_discussion}


def _card(service: Service, repository: Repository, number: int, lead: int, twin: Twin | None) -> Card:
    with service.database.read() as session:
        stored = _stored_issues(session, repository, number, lead)
        said = next((row for row in choices.about(session, repository.id, [number]) if int(row.target) == lead), None)
        job = jobs.find(session, jobs.key_of("close", repository, number))
    if len(stored) != 2:
        abort(HTTPStatus.NOT_FOUND, "Those are not two stored issues.")
    policy = repository.config.policy
    with service.models.model(repository.id, policy) as model:
        boilerplate = model.reading.boilerplate
    is_closing = bool(said and said.closed_the_issue and job and job.state != "done")
    return Card(compared(stored[number], stored[lead], twin, boilerplate, policy), said, is_closing)
