"""Why a triage is asked for."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from models.verdict import Workaround


class Purpose(Enum):
    CHECK = auto()  # compare a text with every issue
    LOOK_UP = auto()  # say what is known of a pasted text: a problem that has its error needs no other likeness
    ANSWER = auto()  # answer a new or edited report, from the issues that came before it
    UPDATE = auto()  # bring a posted comment up to date: its problems are listed, and no others
    INSIST = auto()  # someone has asked, so weak matches are listed if there are no strong ones


@dataclass(frozen=True, slots=True)
class Visit:
    """The report is from another repository, so its "#12" and its version say nothing of this one."""

    linked: frozenset[int]  # the issues here that it names
    withdrawn: frozenset[int]
    occasions: int  # on which its own repository has had its error


@dataclass(frozen=True, slots=True)
class Request:
    purpose: Purpose
    posted: Collection[int] = ()  # the matches of the comment that is already there
    may_quote: Callable[[Workaround], bool] = lambda _: True
    opinions: Mapping[int, bool] = field(default_factory=dict)  # a second opinion on `Verdict.worth_asking`
    needs_a_yes: bool = False  # a match that is neither posted nor marked is listed only if `opinions` has a yes for it
    visit: Visit | None = None


CHECK = Request(Purpose.CHECK)
LOOK_UP = Request(Purpose.LOOK_UP)
