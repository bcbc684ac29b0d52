"""Asks a reporter for the error line, once, where a repository has chosen that and there is nothing to go on."""

import re

from bot.answering.context import Context
from bot.ingest.marker import Marker, without_marker
from bot.store.answer_states import State
from bot.store.tables import Answer
from models.matching.boilerplate import clip
from models.verdict import Verdict
from training_data.file_links import file_links
from training_data.records import Issue

QUESTION = (
    "If there is an error message, could you paste it here as text? "
    "With its exact words, I can check whether this is already reported."
)

# A request for a feature has no error to give.
_WISH = re.compile(r"(?i)feature|enhancement")
_TITLE_OF_A_WISH = re.compile(r"(?i)\W*(?:feature request\b|(?:feat|feature|enhancement|proposal|request|rfc) ?[]:)(])")
_TROUBLE = re.compile(
    r"(?i)\b(?:bug|crash|fail|error|broken?\b|panic|exception|hang(?:s|ing)?\b|freez|froze|stuck|die[sd]\b|screenshot)"
    r"|(?:n['’]?t|\bnot|\bno longer|\bstopped) (?:work|start|open|load|run)|!\[|<img "
)


def is_the_question(comment: str | None) -> bool:
    return without_marker(comment or "").strip() == QUESTION


def ask_for_the_error(context: Context, issue: Issue, answer: Answer, verdict: Verdict, said: str | None) -> str | None:
    """The comment for an issue that would otherwise have none. `said` is the one that is there."""
    if not context.repository.config.ask_for_error or verdict.errors or issue.attached:
        return None
    if is_the_question(said):
        return said if issue.is_open else None
    is_first_word = answer.state == State.OPEN and not (said or answer.posted_at or answer.ever_listed)
    if is_first_word and _may_have_an_error(issue) and not context.is_still_reading:
        return f"{Marker([], issue.text_digest, unsure=False)}\n{QUESTION}"
    return None


def _may_have_an_error(issue: Issue) -> bool:
    if issue.by_maintainer or any(map(_WISH.search, issue.labels)) or _TITLE_OF_A_WISH.match(issue.title):
        return False
    return bool(file_links(issue) or _TROUBLE.search("\n".join([issue.title, *issue.labels, clip(issue.body)])))
