"""Finds the lines of a post that state a failure, and puts the root cause first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise

from models.errors.findings import CAUSED_BY, Finding, Strength, line_findings, title_findings
from models.errors.frames import frames_of
from models.errors.identity import Error, describe
from models.errors.lines import LogLine, read_lines
from models.errors.overruling import overruled
from models.timed_patterns import TimedPatterns

MAX_ERRORS = 8
# Of a log with more distinct failures than this, only the first and the last ones are kept.
MAX_FINDINGS = 60
HEADED_LINES = 80  # room for a stack trace between a heading and its cause


def extract_errors(
    title: str, body: str, error_patterns: Sequence[str] = (), noise_patterns: Sequence[str] = ()
) -> list[Error]:
    lines = read_lines(body)
    noise = TimedPatterns(noise_patterns)
    found = [
        *overruled(list(line_findings(lines, TimedPatterns(error_patterns))), lines),
        *title_findings(title, len(lines)),
    ]
    distinct = _distinct([finding for finding in reversed(found) if not noise.search(finding.text)])
    ranked = sorted(_with_what_is_above([(finding, _error(finding, lines)) for finding in distinct]), key=_rank)
    errors: dict[str, Error] = {}
    for finding, error in ranked:
        if not _is_outdone(finding, *ranked[0]):
            errors.setdefault(error.signature, error)
    return list(islice(errors.values(), MAX_ERRORS))


def _distinct(last_first: list[Finding]) -> list[Finding]:
    """The first finding with each text, in the order in which the texts last appear."""
    distinct = list({finding.text: finding for finding in last_first}.values())[::-1]
    if len(distinct) > MAX_FINDINGS:
        return distinct[: MAX_FINDINGS // 2] + distinct[-MAX_FINDINGS // 2 :]
    return distinct


def _is_outdone(finding: Finding, best: Finding, best_error: Error) -> bool:
    """Summaries count only if nothing better is found. So do WORDED and ANNOUNCED lines, which are often advice."""
    if not best_error.specific:
        return False
    is_weaker = finding.strength >= Strength.WORDED and finding.strength > best.strength
    return is_weaker or (finding.is_summary and not best.is_summary)


def _error(finding: Finding, lines: list[LogLine]) -> Error:
    frames = frames_of(lines, finding.index) if finding.strength is Strength.STATED else ()
    return describe(finding.text, frames, is_summary=finding.is_summary)


def _with_what_is_above(found: list[tuple[Finding, Error]]) -> Iterator[tuple[Finding, Error]]:
    yield from found[:1]
    for (above, heading), (finding, error) in pairwise(found):
        is_cause = error.specific and finding.strength is Strength.STATED and error.root != heading.root
        is_near = 0 < finding.index - above.index <= HEADED_LINES
        yield finding, replace(error, under=heading.root) if is_cause and is_near else error


def _rank(pair: tuple[Finding, Error]) -> tuple[bool, bool, bool, bool, int, int, int]:
    """The lowest is the root cause."""
    finding, error = pair
    is_cause = CAUSED_BY.match(finding.text) is not None
    is_vague = not (error.specific or is_cause)
    return (
        finding.strength is not Strength.CUSTOM,
        is_vague,
        finding.is_summary,
        not finding.is_likeliest,
        finding.strength,
        -finding.depth,
        finding.index,
    )
