"""The life of an answer: whether seenit may speak on an issue, and what changes that."""

from collections.abc import Mapping
from enum import Enum, StrEnum, auto
from typing import NamedTuple


class State(StrEnum):
    UNSEEN = auto()  # seenit did not see the issue being filed, so it starts no comment unasked
    OPEN = auto()  # it comments if it finds a match
    WITHDRAWN = auto()  # by /not-duplicate
    DELETED = auto()  # someone deleted its comment
    # These two interrupt one of the states above, which resumes afterwards.
    REQUESTED = auto()  # by /similar
    MUTED = auto()


SILENCE: Mapping[str, str] = {
    State.WITHDRAWN: "the comment was withdrawn with /not-duplicate",
    State.DELETED: "someone deleted the comment",
    State.MUTED: "it is muted here",
}


class _Rule(NamedTuple):
    moves: Mapping[str, State] = {}  # of the lasting state
    begins: State | None = None
    ends: State | None = None


class Transition(Enum):
    WELCOME = _Rule({State.UNSEEN: State.OPEN})
    WITHDRAW = _Rule(dict.fromkeys(State, State.WITHDRAWN))
    LOSE_COMMENT = _Rule(dict.fromkeys(State, State.DELETED))
    REQUEST = _Rule(begins=State.REQUESTED)
    SERVE_REQUEST = _Rule({State.WITHDRAWN: State.OPEN, State.DELETED: State.OPEN}, ends=State.REQUESTED)
    DROP_REQUEST = _Rule(ends=State.REQUESTED)
    MUTE = _Rule(begins=State.MUTED)
    UNMUTE = _Rule(ends=State.MUTED)

    def apply(self, state: str, resumes: str | None) -> tuple[str, str | None]:
        """The next state, and the one that resumes after it."""
        rule, lasting = self.value, resumes or state
        lasting = rule.moves.get(lasting, lasting)
        interruption = rule.begins or (state if resumes and state != rule.ends else None)
        return (interruption, lasting) if interruption else (lasting, None)
