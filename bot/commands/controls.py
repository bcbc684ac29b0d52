"""/retrain, and the /seenit commands that report on the bot or silence it."""

from bot.answering.context import Context
from bot.answering.safe_markdown import code_span, inline_text, link, shortened
from bot.clock import now
from bot.commands.registry import Call, Command
from bot.github import SETTINGS_PATH, Role
from bot.store import answers, given_commands, issues, jobs, versions
from bot.store.answer_states import Transition
from models.triage import Purpose, Request
from models.verdict import Match


def retrain(context: Context, call: Call) -> None:
    """The command waits, and the retrain gives it its reply."""
    with context.database.write() as session:
        given_commands.change(session, call.given, state="waiting")
        jobs.add(session, "retrain", context.repository)


def status(context: Context, call: Call) -> str:
    repository, config = context.repository, context.repository.config
    with context.database.read() as session:
        model = versions.find(session, repository.model_id)
        record, stored = answers.live_record(session, repository.id), issues.count(session, repository.id)
    age = f"version {model.version}, {(now() - model.created_at).days} days old" if model else "not trained yet"
    lines = [
        f"Mode: {config.mode}, {config.eagerness}.",
        f"Model: {age}. Issues stored: {stored:,}.",
        f"Record: commented on {record.comments} of {record.answered} issues; {record.confirmed} confirmed, "
        f"{record.rejected} rejected.",
    ]
    if repository.settings_error:
        lines.append(f"`{SETTINGS_PATH}` has a mistake: {code_span(repository.settings_error)}")
    return "\n".join(f"- {line}" for line in lines)


def why(context: Context, call: Call) -> str:
    answer, verdict = call.answer, answers.verdict_of(call.answer)
    if verdict is None:
        verdict = context.knowledge.triage(call.issue, Request(Purpose.ANSWER))
        opening = "seenit has no record of looking at this issue when it was filed. Looking now:"
    else:
        opening = f"seenit stayed silent: {inline_text(answer.silence)}." if answer.silence else "seenit commented."
    error = f"Root error: {code_span(shortened(verdict.errors[0], 200))}" if verdict.errors else "No error was found."
    return "\n\n".join(filter(None, [opening, error, "\n".join(map(_evidence, verdict.matches))]))


def mute(context: Context, call: Call) -> None:
    with context.database.write() as session:
        answers.move(session, call.answer, Transition.MUTE)


def unmute(context: Context, call: Call) -> None:
    with context.database.write() as session:
        answers.move(session, call.answer, Transition.UNMUTE)


def _evidence(match: Match) -> str:
    words = ", ".join(map(code_span, match.shared_terms))
    shared = " and ".join(filter(None, ["the same error" * match.same_error, words and f"the words {words}"]))
    fate = f"Left out: {match.left_out}." if match.left_out else "Listed."
    return f"- {link(f'#{match.number}', match.url)} has {shared or 'similar wording'}. {fate}"


COMMANDS = (
    Command("retrain", "", "Retrains the model, and reports the result.", Role.WRITE, retrain),
    Command(
        "seenit status",
        "",
        "Shows the model's age and record, and any mistake in the settings.",
        Role.TRIAGE,
        status,
        explains=True,
    ),
    Command("seenit why", "", "Says why seenit spoke or stayed silent here.", Role.TRIAGE, why, explains=True),
    Command(
        "seenit mute", "", "Takes seenit's comment off this issue, and keeps it off.", Role.TRIAGE, mute, corrects=True
    ),
    Command("seenit unmute", "", "Lets seenit speak here again.", Role.TRIAGE, unmute, corrects=True),
)
