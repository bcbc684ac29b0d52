"""The Look up page."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from bot.answering.pasted import pasted_report, request_for
from bot.answering.wording import render_comment
from bot.service import Service
from bot.store.tables import Repository
from bot.web.look_up import as_filed_in
from models.problems.choosing import MOST_SIGHTED


def check(service: Service, repository: Repository) -> ResponseReturnValue:
    """A link can fill in the form. Only a POST asks, since the second opinion may cost money."""
    text = request.values.get("text", "")
    verdict = comment = None
    if request.method == "POST" and text.strip():
        report = as_filed_in(repository, pasted_report(text), service)
        verdict = service.triager(repository).triage(report, request_for(report))
        # The footer asks for a reply, and here there is no thread to reply in.
        comment = render_comment(report, verdict, repository.config.model_copy(update={"footer": ""}))
    shown = {"text": text, "verdict": verdict, "comment": comment, "reviewer": service.reviewer}
    return render_template("check.html", repository=repository, most_sighted=MOST_SIGHTED, **shown)
