"""Finds the lines of a post that state a failure, and puts the root cause first."""

from collections.abc import Iterable, Sequence
from itertools import islice

from models.errors.findings import CAUSED_BY, Finding, Strength, line_findings, title_findings
from models.errors.frames import frames_of
from models.errors.identity import UNMISTAKABLE, Error, describe, recognise
from models.errors.lines import LogLine, read_lines
from models.errors.overruling import overruled
from models.errors.patterns import TimedPatterns

MAX_ERRORS = 8
# Of a log with more distinct failures than this, only the first and the last ones are kept.
MAX_FINDINGS = 60


def extract_errors(
    title: str, body: str, error_patterns: Sequence[str] = (), noise_patterns: Sequence[str] = ()
) -> list[Error]:
    lines = read_lines(body)
    noise = TimedPatterns(noise_patterns)
    found = [
        *overruled(list(line_findings(lines, TimedPatterns(error_patterns))), lines),
        *title_findings(title, len(lines)),
    ]
    distinct = list({finding.text: finding for finding in reversed(found) if not noise.search(finding.text)}.values())
    distinct.reverse()
    if len(distinct) > MAX_FINDINGS:
        distinct = distinct[: MAX_FINDINGS // 2] + distinct[-MAX_FINDINGS // 2 :]
    ranked = sorted(((finding, _error(finding, lines)) for finding in distinct), key=_rank)
    errors: dict[str, Error] = {}
    for finding, error in ranked:
        # WORDED and ANNOUNCED lines are often advice or progress, so they count only if nothing better is found.
        best, best_error = ranked[0]
        if finding.is_summary and not best.is_summary and best_error.specific:
            continue
        if finding.strength < Strength.WORDED or finding.strength <= best.strength or not best_error.specific:
            errors.setdefault(error.signature, error)
    return list(islice(errors.values(), MAX_ERRORS))


def find_known(title: str, body: str, known: Iterable[Error]) -> Error | None:
    """For a report in which no error stood out: the first of other reports' errors that it repeats."""
    lower = f"{title}\n{body}".lower()
    unmistakable = (error for error in known if error.weight >= UNMISTAKABLE)
    likely = (error for error in unmistakable if all(word in lower for word in error.root.split() if word.isalpha()))
    for error in islice(likely, MAX_ERRORS):
        longest = max(filter(str.isalpha, error.root.split()), key=len, default="")
        lines = (line for line in (*(each.text for each in read_lines(body)), title) if longest in line.lower())
        if found := next(filter(None, (recognise(error, line) for line in islice(lines, MAX_ERRORS))), None):
            return found
    return None


def _error(finding: Finding, lines: list[LogLine]) -> Error:
    frames = frames_of(lines, finding.index) if finding.strength is Strength.STATED else ()
    return describe(finding.text, frames, is_summary=finding.is_summary)


def _rank(pair: tuple[Finding, Error]) -> tuple[bool, bool, bool, bool, int, int, int]:
    finding, error = pair
    is_found = finding.strength is not Strength.CUSTOM
    is_cause = CAUSED_BY.match(finding.text) is not None
    is_vague = not (error.specific or is_cause)
    return (
        is_found,
        is_vague,
        finding.is_summary,
        not finding.is_likeliest,
        finding.strength,
        -finding.depth,
        finding.index,
    )
