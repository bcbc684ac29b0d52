"""Corrects and completes what the patterns found, with the model of lines."""

import re
from collections.abc import Iterator
from dataclasses import replace

from models.errors.findings import CAUSED_BY, MAX_DETAIL_LINES, Finding, Strength, message_of
from models.errors.frames import is_frame
from models.errors.lines import LogLine, Setting
from models.errors.roles import Roles, roles_of
from models.errors.sentences import states_failure
from models.errors.vocabulary import FIRST_PERSON, MARKER, NOISE

MARGIN = 0.2  # by which another line must be the likelier cause, for one to be dropped
MAX_JUDGED_LINES = 160  # half from each end
# How sure the model of lines must be to overrule the patterns, or to add to them.
PLAUSIBLE, LIKELY = 0.2, 0.5
SURELY_NOISE, SURELY_WRAPPER, SURELY_DETAIL = 0.7, 0.5, 0.5

_OPENS_A_WARNING = re.compile(r"(?i)\A(?:\S+ )?warning\b(?!.{0,200}(?:fail|error)).{0,200}[:\]]$")
_UNJUDGED = (Strength.CUSTOM, Strength.MENTIONED)


def overruled(findings: list[Finding], lines: list[LogLine]) -> list[Finding]:
    logged = {each.index: each for each in findings if each.strength not in _UNJUDGED}
    roles = roles_of(lines, _worth_judging(logged, lines))
    missed = _missed_causes(roles, {each.index for each in findings}, lines, has_failed=bool(logged))
    logged.update((each.index, each) for each in missed)
    for index in _under_a_warning(lines):
        logged.pop(index, None)
    judged = [*(each for each in findings if each.strength in _UNJUDGED), *_in_their_roles(logged, roles, lines)]
    return sorted(judged, key=lambda finding: finding.index)


def _under_a_warning(lines: list[LogLine]) -> Iterator[int]:
    """What is indented below a warning is its text."""
    margin = None
    for index, line in enumerate(lines):
        if margin is not None and line.indent > margin and not MARKER.search(line.text):
            yield index
        elif line.text:
            margin = line.indent if line.setting is Setting.PASTED and _OPENS_A_WARNING.search(line.text) else None


def _worth_judging(logged: dict[int, Finding], lines: list[LogLine]) -> list[int]:
    near = {index + step for index in logged for step in range(-1, 4)}
    indexes = [index for index, line in enumerate(lines) if line.text and (index in near or _may_be_logged(line))]
    return sorted({*indexes[: MAX_JUDGED_LINES // 2], *indexes[-MAX_JUDGED_LINES // 2 :]})


def _may_be_logged(line: LogLine) -> bool:
    if line.setting is Setting.BARE:
        return states_failure(line.text) and not FIRST_PERSON.search(line.text)
    return line.setting is Setting.PASTED


def _missed_causes(
    roles: dict[int, Roles], taken: set[int], lines: list[LogLine], *, has_failed: bool
) -> Iterator[Finding]:
    likeliest = max((role.cause for role in roles.values()), default=0.0)
    # Where something has plainly failed, its likeliest line is worth having even if the model is unsure.
    enough = min(LIKELY, max(PLAUSIBLE, likeliest)) if has_failed else LIKELY
    for index, role in roles.items():
        text = lines[index].text
        if index not in taken and role.cause >= enough and not (NOISE.search(text) or is_frame(text)):
            yield Finding(message_of(lines[index]), Strength.ROUTINE, index)


def _in_their_roles(logged: dict[int, Finding], roles: dict[int, Roles], lines: list[LogLine]) -> Iterator[Finding]:
    """Drops noise, marks wrappers, and joins details to their causes."""
    best = max((roles[i].cause for i, each in logged.items() if i in roles and not each.is_summary), default=0.0)
    details: set[int] = set()
    for index, finding in sorted(logged.items()):
        role = roles.get(index, Roles(0, 0, 0, 0))
        is_outdone = role.cause < best - MARGIN and not CAUSED_BY.match(finding.text)
        if index in details or (role.noise >= SURELY_NOISE and is_outdone):
            continue
        text = finding.text
        reach = roles.keys() & range(index + 1, index + MAX_DETAIL_LINES)
        below = [each for each in sorted(reach) if roles[each].detail >= SURELY_DETAIL]
        if below and "\n" not in text and role.cause >= role.wrapper:
            details.add(below[0])
            text = f"{text}\n{lines[below[0]].text}"
        is_wrapper = role.wrapper >= SURELY_WRAPPER and is_outdone and "\n" not in text
        yield replace(finding, text=text, is_likeliest=not is_outdone, is_wrapper=is_wrapper)
