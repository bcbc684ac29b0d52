"""The pages that show a maintainer what the bot does."""

from http import HTTPStatus

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from bot.answering.pasted import pasted_report
from bot.answering.rulings import explain_threshold
from bot.answering.second_opinion.health import health_of
from bot.answering.wording import render_comment
from bot.clock import now
from bot.service import Service
from bot.store import answers, corrections, issues, jobs, repositories, versions
from bot.store.tables import Repository
from bot.web.access import guard
from bot.web.look_up import as_filed_in
from models.problems.recurring import Selection
from models.request import Purpose, Request

PAGE_SIZE = 25
ERRORS_SHOWN = 40
_ID = "<int(max=2147483647):"


class Pages:
    def __init__(self, service: Service) -> None:
        self._service = service

    def routes(self) -> Blueprint:
        routes, here = Blueprint("pages", __name__), f"/r/{_ID}repository_id>"
        routes.before_request(lambda: guard(self._service))
        routes.get("/")(self.home)
        routes.get(f"{here}/")(self.recent)
        routes.post(f"{here}/issues/{_ID}number>/matches/{_ID}match>")(self.judge)
        routes.get(f"{here}/errors")(self.errors)
        routes.route(f"{here}/check", methods=["GET", "POST"])(self.check)
        routes.get(f"{here}/status")(self.status)
        routes.post(f"{here}/jobs/{_ID}job_id>")(self.retry)
        return routes

    def home(self) -> ResponseReturnValue:
        with self._service.database.read() as session:
            stored = [(each, issues.count(session, each.id)) for each in repositories.everyone(session)]
        if len(stored) == 1:
            return redirect(url_for(".recent", repository_id=stored[0][0].id))
        return render_template("home.html", stored=stored)

    def recent(self, repository_id: int) -> ResponseReturnValue:
        repository, only_comments = self._repository(repository_id), request.args.get("show") == "comments"
        page = min(max(request.args.get("page", 1, int), 1), 1_000_000)
        start = (page - 1) * PAGE_SIZE
        with self._service.database.read() as session:
            found = answers.newest(session, repository_id, start, PAGE_SIZE + 1, with_body=only_comments)
            threads = {i.number: i for i in issues.threads(session, repository_id, [answer.number for answer in found])}
        rows = [(threads[a.number], a, answers.verdict_of(a)) for a in found[:PAGE_SIZE] if a.number in threads]
        return render_template(
            "recent.html",
            repository=repository,
            rows=rows,
            corrections=self._service.knowledge(repository).corrections(),
            only_comments=only_comments,
            page=page,
            has_more=len(found) > PAGE_SIZE,
        )

    def judge(self, repository_id: int, number: int, match: int) -> ResponseReturnValue:
        repository, choice = self._repository(repository_id), request.form.get("choice")
        with self._service.database.write() as session:
            is_known = len(issues.threads(session, repository_id, [number, match])) == 2
            if choice not in ("confirm", "reject") or not is_known:
                abort(HTTPStatus.BAD_REQUEST, "That is not a choice about two stored issues.")
            kind: corrections.Kind = "duplicate" if choice == "confirm" else "distinct"
            corrections.record(session, repository_id, kind, number, match, "the pages")
            jobs.add(session, "issue", repository, number)
        flash(f"#{number} is recorded as {'a duplicate of' if choice == 'confirm' else 'different from'} #{match}.")
        page, show = request.form.get("page", 1, int), request.form.get("show") or None
        anchor = f"issue-{number}"
        return redirect(url_for(".recent", repository_id=repository_id, page=page, show=show, _anchor=anchor))

    def errors(self, repository_id: int) -> ResponseReturnValue:
        repository, search = self._repository(repository_id), request.args.get("q", "").strip()[:200]
        selection = Selection(search=search, only_open=request.args.get("show") == "open")
        found = self._service.knowledge(repository).recurring_errors(selection, ERRORS_SHOWN)
        until = max((error.last_seen for error in found), default=now())
        return render_template(
            "errors.html", repository=repository, errors=found, selection=selection, until=until, limit=ERRORS_SHOWN
        )

    def check(self, repository_id: int) -> ResponseReturnValue:
        repository, text = self._repository(repository_id), request.form.get("text", "")
        report = as_filed_in(repository, pasted_report(text), self._service)
        verdict = self._service.triager(repository).triage(report, Request(Purpose.INSIST)) if text.strip() else None
        comment = render_comment(report, verdict, repository.config) if verdict else None
        shown = {"text": text, "verdict": verdict, "comment": comment, "reviewer": self._service.reviewer}
        return render_template("check.html", repository=repository, **shown)

    def status(self, repository_id: int) -> ResponseReturnValue:
        repository = self._repository(repository_id)
        reviewer, cap = self._service.reviewer, self._service.settings.reviewer_cap
        health = health_of(self._service.database, cap) if reviewer else None
        with self._service.database.read() as session:
            return render_template(
                "status.html",
                reviewer=reviewer,
                health=health,
                threshold=explain_threshold(self._service.knowledge(repository).rulings(), repository.config.eagerness),
                repository=repository,
                config=repository.config,
                is_dry=self._service.settings.dry_run or not self._service.has_credentials,
                stored=issues.count(session, repository_id),
                record=answers.live_record(session, repository_id),
                ended_pins=sorted(self._service.knowledge(repository).corrections().ended_pins),
                models=versions.listed(session, repository_id),
                parked=[job for job in jobs.parked(session) if job.repository_id in (None, repository_id)],
            )

    def retry(self, repository_id: int, job_id: int) -> ResponseReturnValue:
        self._service.database.commit(jobs.retry, job_id)
        flash("The job is back in the queue.")
        return redirect(url_for(".status", repository_id=repository_id))

    def _repository(self, repository_id: int) -> Repository:
        return self._service.repository(repository_id) or abort(HTTPStatus.NOT_FOUND, "No such repository is stored.")
