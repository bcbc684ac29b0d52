"""The Issues page: what seenit said on each issue, and a maintainer's choice about each match."""

from http import HTTPStatus

from flask import abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from bot.service import Service
from bot.store import answers, corrections, issues, jobs
from bot.store.tables import Repository

PAGE_SIZE = 25


def recent(service: Service, repository: Repository) -> ResponseReturnValue:
    only_comments = request.args.get("show") == "comments"
    page = min(max(request.args.get("page", 1, int), 1), 1_000_000)
    start = (page - 1) * PAGE_SIZE
    with service.database.read() as session:
        found = answers.newest(session, repository.id, start, PAGE_SIZE + 1, with_body=only_comments)
        threads = {i.number: i for i in issues.threads(session, repository.id, [answer.number for answer in found])}
    rows = [(threads[a.number], a, answers.verdict_of(a)) for a in found[:PAGE_SIZE] if a.number in threads]
    return render_template(
        "recent.html",
        repository=repository,
        rows=rows,
        corrections=service.knowledge(repository).corrections(),
        only_comments=only_comments,
        page=page,
        has_more=len(found) > PAGE_SIZE,
    )


def judge(service: Service, repository: Repository, number: int, match: int) -> ResponseReturnValue:
    choice = request.form.get("choice")
    with service.database.write() as session:
        is_known = len(issues.threads(session, repository.id, [number, match])) == 2
        if choice not in ("confirm", "reject") or not is_known:
            abort(HTTPStatus.BAD_REQUEST, "That is not a choice about two stored issues.")
        kind: corrections.Kind = "duplicate" if choice == "confirm" else "distinct"
        corrections.record(session, repository.id, kind, number, match, "the pages")
        jobs.add(session, "issue", repository, number)
    flash(f"#{number} is recorded as {'a duplicate of' if choice == 'confirm' else 'different from'} #{match}.")
    page, show = request.form.get("page", 1, int), request.form.get("show") or None
    anchor = f"issue-{number}"
    return redirect(url_for(".recent", repository_id=repository.id, page=page, show=show, _anchor=anchor))
