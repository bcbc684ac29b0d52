"""The Status page."""

from flask import flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from bot.answering.rulings import explain_threshold
from bot.answering.second_opinion.health import health_of
from bot.service import Service
from bot.store import answers, issues, jobs, versions
from bot.store.tables import Repository


def status(service: Service, repository: Repository) -> ResponseReturnValue:
    reviewer, cap = service.reviewer, service.settings.reviewer_cap
    health = health_of(service.database, cap) if reviewer else None
    with service.database.read() as session:
        return render_template(
            "status.html",
            reviewer=reviewer,
            health=health,
            threshold=explain_threshold(service.knowledge(repository).rulings(), repository.config.eagerness),
            repository=repository,
            config=repository.config,
            is_dry=service.settings.dry_run or not service.has_credentials,
            stored=issues.count(session, repository.id),
            record=answers.live_record(session, repository.id),
            ended_pins=sorted(service.knowledge(repository).corrections().ended_pins),
            models=versions.listed(session, repository.id),
            parked=[job for job in jobs.parked(session) if job.repository_id in (None, repository.id)],
        )


def retry(service: Service, repository: Repository, job_id: int) -> ResponseReturnValue:
    service.database.commit(jobs.retry, job_id)
    flash("The job is back in the queue.")
    return redirect(url_for(".status", repository_id=repository.id))
