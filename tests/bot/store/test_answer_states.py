import pytest

from bot.store.answer_states import State, Transition


@pytest.mark.parametrize(
    ("steps", "state"),
    [
        ("WELCOME", State.OPEN),
        ("WITHDRAW WELCOME", State.WITHDRAWN),
        ("WELCOME MUTE UNMUTE", State.OPEN),
        ("MUTE UNMUTE", State.UNSEEN),
        ("MUTE WELCOME", State.MUTED),
        ("WELCOME MUTE MUTE LOSE_COMMENT UNMUTE", State.DELETED),
        ("WELCOME UNMUTE", State.OPEN),
        ("REQUEST SERVE_REQUEST", State.UNSEEN),
        ("WITHDRAW REQUEST", State.REQUESTED),
        ("WITHDRAW REQUEST SERVE_REQUEST", State.OPEN),
        ("WITHDRAW REQUEST DROP_REQUEST", State.WITHDRAWN),
        ("WELCOME REQUEST MUTE DROP_REQUEST", State.MUTED),
    ],
)
def test_where_an_answers_life_leads(steps, state):
    reached = State.UNSEEN, None
    for step in steps.split():
        reached = Transition[step].apply(*reached)
    assert reached[0] == state
