"""The Issues page: what seenit said on each issue, and a maintainer's choice about each match."""

import math
import re
from http import HTTPStatus

from flask import abort, flash, get_template_attribute, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from bot.service import Service
from bot.store import choices, issue_search, issues
from bot.store.tables import Repository
from bot.web.issue_cards import cards_for

PAGE_SIZE = 25
MAX_SEARCH_LENGTH = 200

_CHOICES: dict[str, choices.Choice] = {"confirm": "duplicate", "reject": "distinct"}
_NUMBER = re.compile(
    r"(#|https?://[^/]+/(?P<repository>[^/]+/[^/]+)/(?:issues|discussions)/)?(?P<number>[0-9]{1,9})(?:[/#?]\S*)?"
)


def recent(service: Service, repository: Repository) -> ResponseReturnValue:
    search, only_comments = request.args.get("q", "").replace("\0", "").strip(), request.args.get("show") == "comments"
    if len(search) > MAX_SEARCH_LENGTH:
        abort(HTTPStatus.BAD_REQUEST, f"A search can have {MAX_SEARCH_LENGTH} characters. Look up takes a whole log.")
    if (number := _number_in(search, repository)) and service.knowledge(repository).thread(number):
        return redirect(url_for(".one_issue", repository_id=repository.id, number=number))
    page = min(max(request.args.get("page", 1, int), 1), 1_000_000)
    start = (page - 1) * PAGE_SIZE
    found = service.database.query(
        issue_search.search, repository.id, search.split(), start, PAGE_SIZE, with_comment=only_comments
    )
    view = {"q": search or None, "show": "comments" if only_comments else None}
    if page > (pages := max(math.ceil(found.total / PAGE_SIZE), 1)):
        return redirect(_list_address(repository, view | {"page": str(pages)}))
    return render_template(
        "recent.html",
        repository=repository,
        cards=cards_for(service, repository, found.numbers),
        total=found.total,
        start=start,
        missing=number,
        view=view,
        page=page,
        pages=pages,
        longest_search=MAX_SEARCH_LENGTH,
    )


def one_issue(service: Service, repository: Repository, number: int) -> ResponseReturnValue:
    cards = cards_for(service, repository, [number]) or abort(HTTPStatus.NOT_FOUND, f"No issue #{number} is stored.")
    return render_template("issue.html", repository=repository, card=cards[0], longest_search=MAX_SEARCH_LENGTH)


def judge(service: Service, repository: Repository, number: int, match: int) -> ResponseReturnValue:
    outcome = _carry_out(service, repository, number, match)
    view = {name: request.form.get(name) or None for name in ("page", "show", "q", "alone")}
    if request.headers.get("X-In-Place"):
        card = cards_for(service, repository, [number])[0]
        return str(get_template_attribute("issue_card.html", "issue_card")(card, repository, view, outcome))
    flash(outcome)
    if view["alone"]:
        return redirect(url_for(".one_issue", repository_id=repository.id, number=number))
    return redirect(f"{_list_address(repository, view)}#issue-{number}")


def _carry_out(service: Service, repository: Repository, number: int, match: int) -> str:
    """Says what happened."""
    choice = request.form.get("choice", "")
    with service.database.write() as session:
        is_known = len(issues.threads(session, repository.id, [number, match])) == 2
        if choice not in (*_CHOICES, "undo") or not is_known:
            abort(HTTPStatus.BAD_REQUEST, "That is not a choice about two stored issues.")
        if choice != "undo":
            choices.choose(session, repository, _CHOICES[choice], number, match)
            return f"#{number} is recorded as {'a duplicate of' if choice == 'confirm' else 'different from'} #{match}."
        if choices.undo(session, repository, number, match, request.form.get("undoes")):
            return f"The choice about #{number} and #{match} is undone."
        return f"Nothing was undone: the choice about #{number} and #{match} has changed since this page was loaded."


def _number_in(search: str, repository: Repository) -> int | None:
    found = _NUMBER.fullmatch(search)
    is_ours = found and (found["repository"] or repository.name).lower() == repository.name_key
    return int(found["number"]) if found and is_ours else None


def _list_address(repository: Repository, view: dict[str, str | None]) -> str:
    return url_for(".recent", repository_id=repository.id, page=view["page"], show=view["show"], q=view["q"])
