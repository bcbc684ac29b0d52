"""The alerts at the top of a repository's pages."""

from flask import Flask, render_template, request
from markupsafe import Markup

from bot.answering.alerts import heading, what_happened
from bot.service import Service
from bot.store import alerts
from bot.store.tables import Repository
from bot.web.access import guard


def add_banner(app: Flask, service: Service) -> None:
    @app.template_global()
    def banner(repository: Repository) -> Markup:
        """Empty on any page that can be read without signing in, whichever template it extends."""
        if request.blueprint != "pages" or guard(service) is not None:
            return Markup()
        raised = service.database.query(alerts.shown, repository.id)
        words = {"heading": heading, "what_happened": what_happened}
        return Markup(render_template("banner.html", raised=raised, most=alerts.MOST_SHOWN, **words))
