"""The Status page."""

from typing import NamedTuple

from flask import flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from bot.answering.rulings import explain_threshold
from bot.answering.second_opinion.health import health_of
from bot.service import Service
from bot.store import Session, answers, choices, issues, jobs, pacing, versions
from bot.store.tables import Job, Repository

JOBS_SHOWN = 50

_WORK = {
    "issue": "Answering",
    "delivery": "Reading a webhook",
    "sync": "Syncing with GitHub",
    "retrain": "Retraining the model",
    "reactions": "Reading reactions",
    "follow": "Keeping comments up to date",
    "close": "Closing",
}


class Trouble(NamedTuple):
    job: Job
    work: str
    number: int | None = None
    title: str | None = None


def status(service: Service, repository: Repository) -> ResponseReturnValue:
    reviewer, cap = service.reviewer, service.settings.reviewer_cap
    health = health_of(service.database, cap) if reviewer else None
    knowledge = service.knowledge(repository)
    rulings, ended_pins = knowledge.rulings(), knowledge.corrections().ended_pins
    with service.database.read() as session:
        failed = jobs.in_trouble(session, repository.id)
        retried, parked = ([job for job in failed if job.state == state] for state in ("pending", "parked"))
        facts = {
            "reviewer": reviewer,
            "health": health,
            "threshold": explain_threshold(rulings, repository.config.eagerness),
            "repository": repository,
            "config": repository.config,
            "dry_because": why_dry(service, repository),
            "stored": issues.count(session, repository.id),
            "record": answers.live_record(session, repository.id),
            "chosen": choices.totals(session, repository.id),
            "ended_pins": sorted(ended_pins),
            "models": versions.listed(session, repository.id),
            "paused_until": pacing.paused_until(session, repository.account),
            "retried": [_described(session, job) for job in retried[:JOBS_SHOWN]],
            "retried_in_all": len(retried),
            "parked": [_described(session, job) for job in parked[:JOBS_SHOWN]],
            "parked_in_all": len(parked),
        }
    return render_template("status.html", **facts)  # the banner needs a connection of its own


def retry(service: Service, repository: Repository, job_id: int) -> ResponseReturnValue:
    with service.database.write() as session:
        is_parked = any(job.id == job_id for job in jobs.parked(session))
        jobs.retry(session, job_id)
    flash("The job is back in the queue." if is_parked else "Nothing was retried: that job is no longer parked.")
    return redirect(url_for(".status", repository_id=repository.id))


def why_dry(service: Service, repository: Repository) -> str | None:
    if repository.config.mode == "off":
        return None
    reasons = {
        "SEENIT_DRY_RUN is set": service.settings.dry_run,
        "there are no GitHub credentials": not service.has_credentials,
        "the settings file says so": repository.config.mode == "dry-run",
    }
    return next((why for why, holds in reasons.items() if holds), None)


def _described(session: Session, job: Job) -> Trouble:
    work = _WORK.get(job.kind, job.kind)
    if job.kind == "delivery":
        body = job.payload.get("body", {})
        issue, name = body.get("issue") or {}, (body.get("repository") or {}).get("full_name")
        work += f" from {name}" if name else ""
        return Trouble(job, f"{work} about", issue.get("number"), issue.get("title")) if issue else Trouble(job, work)
    if (number := job.payload.get("number")) is None or job.repository_id is None:
        return Trouble(job, work)
    stored = issues.threads(session, job.repository_id, [number])
    return Trouble(job, work, number, stored[0].title if stored else None)
