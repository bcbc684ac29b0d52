"""/retrain, and the /seenit commands that report on the bot or silence it."""

from collections.abc import Iterator
from datetime import datetime

from bot.answering.alerts import heading, what_happened
from bot.answering.asking import is_the_question
from bot.answering.context import Context
from bot.answering.rulings import explain_threshold
from bot.clock import now
from bot.commands.registry import Call, command
from bot.github.remote import SETTINGS_PATH
from bot.github.roles import Role
from bot.store import alerts, answers, given_commands, issues, jobs, versions
from bot.store.answer_states import Transition
from models.request import Purpose, Request
from models.safe_markdown import code_span, inline_text, link, shortened
from models.verdict import Match

ENDED_PINS_SHOWN = 20


@command("retrain", "", Role.WRITE)
def retrain(context: Context, call: Call) -> None:
    """Retrains the model, and reports the result."""
    with context.database.write() as session:
        given_commands.change(session, call.given, state="waiting")  # the retrain gives it its reply
        jobs.add(session, "retrain", context.repository)


@command("seenit status", "", Role.TRIAGE, explains=True)
def status(context: Context, call: Call) -> str:
    """Shows any alerts, the model's age and record, and any mistake in the settings."""
    repository, config = context.repository, context.repository.config
    with context.database.read() as session:
        model = versions.find(session, repository.model_id)
        record, stored = answers.live_record(session, repository.id), issues.count(session, repository.id)
        raised = alerts.shown(session, repository.id)
    age = f"version {model.version}, {_days_since(model.created_at)} old" if model else "not trained yet"
    mode = f"dry run (because {context.dry_because})" if context.dry_because else config.mode
    drafts = f", and drafted a comment for {record.drafts}" if record.drafts else ""
    lines = [
        *_alert_lines(raised),
        f"Mode: {mode}, {config.eagerness}.",
        f"Model: {age}. Issues stored: {stored:,}.",
        f"Record: commented on {record.comments} of {record.answered} issues{drafts}; {record.confirmed} confirmed, "
        f"{record.rejected} rejected.",
        explain_threshold(context.knowledge.rulings(), config.eagerness),
    ]
    for url in sorted(context.knowledge.corrections().ended_pins)[:ENDED_PINS_SHOWN]:
        lines.append(
            f"The pin of {link('this post', url)} ended because its advice was edited. Pin it again, or ban it."
        )
    if repository.settings_error:
        lines.append(f"`{SETTINGS_PATH}` has a mistake: {code_span(repository.settings_error)}")
    return "\n".join(f"- {line}" for line in lines)


@command("seenit why", "", Role.TRIAGE, explains=True)
def why(context: Context, call: Call) -> str:
    """Says why seenit spoke or stayed silent here."""
    kept = answers.verdict_of(call.answer)
    verdict = kept or context.triager.triage(call.issue, Request(Purpose.ANSWER))
    opening = _what_it_did(call, has_reasons=kept is not None)
    root = f"Root error, in {code_span(verdict.error_file)}" if verdict.error_file else "Root error"
    error = f"{root}: {code_span(shortened(verdict.errors[0], 200))}" if verdict.errors else "No error was found."
    unreviewed = verdict.unreviewed_because and f"There was no second opinion: {verdict.unreviewed_because}."
    evidence = "\n".join(map(_evidence, verdict.matches))
    # A sibling may turn private, and nothing takes a reply back.
    elsewhere = "A match from another repository is listed." * any(match.repository for match in verdict.shown)
    return "\n\n".join(filter(None, [opening, error, unreviewed, evidence, elsewhere]))


@command("seenit mute", "", Role.TRIAGE, corrects=True)
def mute(context: Context, call: Call) -> None:
    """Takes seenit's comment off this issue, and keeps it off."""
    context.database.commit(answers.move, call.answer, Transition.MUTE)


@command("seenit unmute", "", Role.TRIAGE, corrects=True)
def unmute(context: Context, call: Call) -> None:
    """Lets seenit speak here again."""
    context.database.commit(answers.move, call.answer, Transition.UNMUTE)


def _what_it_did(call: Call, *, has_reasons: bool) -> str:
    answer = call.answer
    if not has_reasons and answer.comment_id:  # as in the Action, which keeps nothing of a run for an event
        return "seenit commented, and has not kept its reasons. Looking now:"
    if not has_reasons:
        return f"seenit has no record of looking at this {call.issue.kind} when it was filed. Looking now:"
    if answer.silence:
        return f"seenit stayed silent: {inline_text(answer.silence)}."
    return "seenit had no match, and asked for the error." if is_the_question(answer.body) else "seenit commented."


def _days_since(moment: datetime) -> str:
    days = (now() - moment).days
    return "1 day" if days == 1 else f"{days} days"


def _alert_lines(raised: list[alerts.Shown]) -> Iterator[str]:
    for alert, url, _ in raised[: alerts.MOST_SHOWN]:
        yield f"**{heading(alert)}:** {link(f'#{alert.lead}', url)}. {what_happened(alert)}"
    if unshown := raised[alerts.MOST_SHOWN :]:
        yield f"Further alerts: {len(unshown)}."


def _evidence(match: Match) -> str:
    shared = []
    if match.same_error:
        related = f"a related report, `#{match.error_in}`, with " if match.error_in else ""
        shared.append(f"{related}the same error")
    if match.shared_terms:
        shared.append(f"the words {', '.join(map(code_span, match.shared_terms))}")
    fate = f"Left out: {match.left_out}." if match.left_out else "Listed."
    return f"- {link(f'#{match.number}', match.url)} has {' and '.join(shared) or 'similar wording'}. {fate}"


COMMANDS = (retrain, status, why, mute, unmute)
