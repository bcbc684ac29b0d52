import io
import random

import numpy as np

from models.matching.features import pair_features
from models.matching.neighbours import find_neighbours
from models.matching.storage import load_model, save_model
from models.training import build_index
from tests.support import make_issue

TOPICS = [[f"word{first}{second}x" for second in "abcdefgh"] for first in range(100, 160)]


def tracker(size):
    chance = random.Random(0)
    words = (chance.sample(TOPICS[number % len(TOPICS)], 5) for number in range(size))
    return [make_issue(number, " ".join(each), "") for number, each in enumerate(words, 1)]


def likeness(model, title, numbers):
    near = find_neighbours(make_issue(9000, title, ""), model)
    rows = np.array([model.entries[number].document for number in numbers])
    return model.themes.cosines(near.terms, rows)[:, 0].tolist()


def test_words_that_are_used_together_count_as_alike_also_in_a_later_report_and_a_stored_model():
    model = build_index(lambda: tracker(480))
    model.update(make_issue(481, " ".join(TOPICS[0][4:]), ""))
    model.update(make_issue(482, " ".join(TOPICS[1][4:]), ""))
    save_model(model, file := io.BytesIO())
    same_topic, other_topic = found = likeness(model, " ".join(TOPICS[0][:4]), [481, 482])
    assert same_topic > other_topic + 0.3
    assert likeness(load_model(file), " ".join(TOPICS[0][:4]), [481, 482]) == found


def test_a_small_tracker_goes_by_its_words_alone():
    issues = tracker(30)
    model = build_index(lambda: issues)
    assert not model.themes
    assert pair_features(find_neighbours(make_issue(31, issues[0].title, ""), model))["lead_themes"].max() > 0.99
