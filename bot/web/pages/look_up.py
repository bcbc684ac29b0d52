"""The Look up page."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from bot.answering.pasted import pasted_report
from bot.answering.wording import render_comment
from bot.service import Service
from bot.store.tables import Repository
from bot.web.look_up import as_filed_in
from models.request import Purpose, Request


def check(service: Service, repository: Repository) -> ResponseReturnValue:
    text = request.form.get("text", "")
    report = as_filed_in(repository, pasted_report(text), service)
    verdict = service.triager(repository).triage(report, Request(Purpose.INSIST)) if text.strip() else None
    comment = render_comment(report, verdict, repository.config) if verdict else None
    shown = {"text": text, "verdict": verdict, "comment": comment, "reviewer": service.reviewer}
    return render_template("check.html", repository=repository, **shown)
