"""Finds what maintainers made of seenit's comments, which moves the repository's threshold."""

from collections.abc import Collection

from bot.answering.context import Context
from bot.store import Session, answers, corrections, given_commands, issues, rulings
from bot.store.tables import Answer, Correction
from models.policy import ENOUGH_RULINGS, Eagerness, Rulings
from training_data.marks import find_marks
from training_data.records import Issue


def note_rulings(context: Context, changed: Collection[int]) -> None:
    database, repository_id = context.database, context.repository.id
    listing = database.query(answers.that_listed, repository_id, changed)
    for numbers in issues.batches(listing):
        with database.read() as session:
            threads = issues.threads(session, repository_id, numbers)
            found = {issue.number: _is_confirmed(session, listing[issue.number], issue) for issue in threads}
        with database.write() as session:
            for number, confirmed in found.items():
                rulings.record(session, listing[number], confirmed)


def explain_threshold(ruled: Rulings, eagerness: Eagerness) -> str:
    record = f"Maintainers have lately confirmed {ruled.confirmed} of seenit's comments and rejected {ruled.rejected}"
    if ruled.total < ENOUGH_RULINGS:
        return f"{record}. The threshold moves once there are {ENOUGH_RULINGS} in all."
    if not (shift := ruled.threshold_shift(eagerness)):
        return f"{record}, which is about what the {eagerness} setting aims at, so the threshold stays."
    direction, effect = ("raised", "less") if shift > 0 else ("lowered", "a little more")
    return f"{record}, so the threshold is {direction} by {abs(shift):.2f}, and seenit speaks {effect} often."


def _is_confirmed(session: Session, answer: Answer, issue: Issue) -> bool | None:
    """None if no maintainer has said. One confirmed match is enough for the comment to have helped."""

    def corrected(kind: corrections.Kind) -> list[Correction]:
        return corrections.find(session, answer.repository_id, kind, issue.number)

    given = given_commands.find(session, answer.repository_id, number=issue.number, name="similar")
    if any(each.succeeded for each in given):
        return None  # it lists matches that are under the threshold
    withdrawn = corrected("distinct")
    marked = {int(row.target) for row in corrected("duplicate") if not row.by_reporter}
    marked.update(mark.original for mark in find_marks(issue) if not mark.by_reporter)
    if marked.difference(int(row.target) for row in withdrawn).intersection(answer.ever_listed):
        return True
    # Anyone but the reporter needed the role to withdraw a match.
    by_role = (row for row in withdrawn if issue.by_maintainer or row.author.casefold() != issue.author.casefold())
    return False if any(int(row.target) in answer.ever_listed for row in by_role) else None
