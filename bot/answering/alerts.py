"""Tells the maintainers of a problem that surges, or that has come back after its fix."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime

from bot.answering.context import Context
from bot.clock import now
from bot.github.errors import Forbidden, Gone, Moved, NotFound, Rejected
from bot.store import alerts
from bot.store.tables import Alert
from models.matching.entries import NEVER
from models.matching.features import DAY
from models.problems.problem import Problems, Reports
from models.problems.surges import surges_of
from training_data.records import Issue

REGRESSION_LASTS = 7 * DAY  # after its latest report


def update_alerts(context: Context, numbers: Collection[int]) -> None:
    """For the problems that hold these changed issues, and those with an alert, which may have lost one of them."""
    earlier = context.database.query(alerts.live, context.repository.id)
    watched = {*numbers, *(number for alert in earlier for number in alert.reports)}
    with context.knowledge.problems() as problems:
        found = [alert for reports in problems.holding(watched) for alert in _alerts_of(reports, problems)]
    for alert in found:
        same = (each for each in earlier if each.kind == alert.kind and not set(each.reports).isdisjoint(alert.reports))
        alert.labelled = sorted({lead for each in same for lead in each.labelled})
    if found or earlier:
        context.database.commit(alerts.replace, context.repository.id, found)
    config = context.repository.config
    if config.surge_label and config.mode == "comment" and not context.dry_because:
        for alert in found:
            if alert.kind == alerts.SURGE and alert.lead not in alert.labelled:
                _label(context, alert, config.surge_label)


def heading(alert: Alert) -> str:
    return "Surge" if alert.kind == alerts.SURGE else "Possible regression"


def what_happened(alert: Alert) -> str:
    """A sentence for the pages and for comments. It holds nothing that a reporter wrote."""
    people = "1 person has" if alert.people == 1 else f"{alert.people:,} people have"
    if alert.kind == alerts.SURGE:
        return f"{people} reported it within 24 hours."
    return f"{people} reported it since issue {alert.regression_of} was fixed."


def _alerts_of(reports: Reports, problems: Problems) -> Iterator[Alert]:
    present, latest = now().timestamp(), reports[-1].created
    if len(reports) == 1 or latest + REGRESSION_LASTS <= present:  # nearly all, so no thread is read for them
        return
    lead = problems.present_lead(reports)

    def alert(kind: str, people: int, began: float, lapses: float) -> Alert:
        return Alert(
            lead=lead.entry.number,
            kind=kind,
            people=people,
            began_at=datetime.fromtimestamp(began, UTC),
            lapses_at=datetime.fromtimestamp(lapses, UTC),
            regression_of=lead.regression_of.number if lead.regression_of else None,
            reports=[entry.number for entry in reports],
        )

    for surge in surges_of(reports):
        if surge.lapses > present:
            yield alert(alerts.SURGE, surge.people, surge.began, surge.lapses)
    if lead.regression_of and lead.entry.closed == NEVER:
        people = {entry.author for entry in reports if entry.created > lead.regression_of.closed}
        yield alert(alerts.REGRESSION, len(people), lead.entry.created, latest + REGRESSION_LASTS)


def _label(context: Context, alert: Alert, label: str) -> None:
    """GitHub is asked whether someone took the label off, since the Action's database would not know."""
    target = _issue_to_label(context, alert)
    if target and label.casefold() not in map(str.casefold, target.labels):
        with suppress(Forbidden, Gone, Moved, NotFound, Rejected):  # a refusal costs the label only
            removals = (at for n in (*alert.labelled, target.number) for at in context.remote.label_removals(n, label))
            if not any(at >= alert.began_at for at in removals):
                context.remote.add_label(target.number, label)
    context.database.commit(alerts.record_label, alert)


def _issue_to_label(context: Context, alert: Alert) -> Issue | None:
    """The lead. seenit labels no discussion, so in place of one, the problem's oldest open issue."""
    lead = context.knowledge.thread(alert.lead)
    if not (lead and lead.is_discussion):
        return lead
    reports = filter(None, map(context.knowledge.thread, alert.reports))
    return next((each for each in reports if each.is_open and not each.is_discussion), None)
