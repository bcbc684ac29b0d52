"""The words behind a match, for a maintainer who wants to know why it was made."""

import numpy as np

from models.matching.fields import LONGEST_TITLE, text_key
from models.matching.neighbours import Neighbours
from models.matching.words import split_words, word_terms
from models.secrets import mask_secrets
from training_data.records import Issue

SHOWN_TERMS = 5
# Evidence comes from the opening of a report, where its author describes the problem.
OPENING_CHARACTERS = 600


class Evidence:
    def __init__(self, issue: Issue, neighbours: Neighbours) -> None:
        words = split_words(mask_secrets(f"{issue.title[:LONGEST_TITLE]}\n{issue.body[:OPENING_CHARACTERS]}"))
        self._word_of = {text_key(terms[0]): word for word in reversed(words) if (terms := word_terms(word))}
        self._neighbours = neighbours

    def shared_terms(self, row: int) -> tuple[str, ...]:
        """The rarest words that the report shares with a neighbour, as the reporter spelt them."""
        rarest_first = np.argsort(-self._neighbours.rarity, kind="stable")
        keys = self._neighbours.text_keys[rarest_first[self._neighbours.holds[rarest_first, row]]]
        return tuple(self._word_of[key] for key in keys.tolist() if key in self._word_of)[:SHOWN_TERMS]
