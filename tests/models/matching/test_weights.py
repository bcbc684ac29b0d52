"""The ranker, the gate, and the weights that are shipped for them."""

from dataclasses import replace

import numpy as np
import pytest

from models.matching import gate, ranker
from models.matching.features import pair_features
from models.matching.judging import judge
from models.matching.weights import shipped_weights
from models.training import build_index
from tests.support import invented_tracker

ISSUES = invented_tracker(20)


def test_the_shipped_weights_name_exactly_the_features_that_are_computed():
    judgement = judge(ISSUES[-1], build_index(lambda: ISSUES))
    assert pair_features(judgement.neighbours).keys() == shipped_weights().ranker.keys()
    assert judgement.gate_features.keys() == shipped_weights().gate.keys()


@pytest.mark.parametrize("part", ["ranker", "gate"])
def test_a_feature_without_a_weight_is_an_error(part):
    model = build_index(lambda: ISSUES)
    lacking = {name: weight for name, weight in getattr(model.weights, part).items() if name != "age"}
    model.weights = replace(model.weights, **{part: lacking})
    with pytest.raises(LookupError, match="'age' has no weight"):
        judge(ISSUES[-1], model)


def ranker_examples():
    """The right neighbour is the one with the most `signal`."""
    tables = np.random.default_rng(0).random((60, 20, 2))
    return [ranker.Example(("signal", "noise"), rows, rows[:, 0] == rows[:, 0].max()) for rows in tables]


def test_the_ranker_learns_from_an_empty_prior():
    weights = ranker.fit(ranker_examples(), {}, stiffness=1)
    assert weights["signal"] > 10 * abs(weights["noise"])
    assert all(ranker.is_in_first_three(example, weights) for example in ranker_examples())


def test_a_stiff_ranker_stays_near_its_prior():
    prior = {"signal": -1.0, "noise": 2.0}
    assert ranker.fit(ranker_examples(), prior, stiffness=1e6) == pytest.approx(prior, abs=0.01)
    assert ranker.fit(ranker_examples(), prior, stiffness=1)["signal"] > 0


def test_a_prior_that_lacks_a_feature_is_an_error():
    with pytest.raises(LookupError, match="'noise' has no weight"):
        ranker.fit(ranker_examples(), {"signal": 1.0}, stiffness=1)


def test_examples_with_no_right_neighbour_change_nothing():
    examples = ranker_examples()
    hopeless = [replace(example, is_right=np.zeros(20, np.bool_)) for example in examples]
    assert ranker.fit(hopeless, {"signal": 1.0}, stiffness=1) == {"signal": 1.0}
    assert ranker.fit(examples + hopeless, {}, stiffness=1) == ranker.fit(examples, {}, stiffness=1)


def test_the_gates_weights_give_probabilities_from_unscaled_features():
    chance = np.random.default_rng(0)
    features = {"score": chance.normal(50, 10, 20_000), "intercept": np.ones(20_000)}
    truth = 1 / (1 + np.exp(6 - 0.1 * features["score"]))
    helped = chance.random(20_000) < truth
    weights = gate.fit(list(features), np.column_stack(list(features.values())), helped, np.ones(20_000))
    np.testing.assert_allclose(gate.confidences(features, weights), truth, atol=0.03)


def test_the_gate_is_surer_of_a_duplicate_than_of_any_new_report():
    issues = invented_tracker(60)
    model = build_index(lambda: issues)
    sure = {issue.number: judge(issue, model, earlier_only=True).confidence for issue in issues[40:]}
    assert min(sure[n] for n in sure if n % 4 == 0) > max(sure[n] for n in sure if n % 4)
