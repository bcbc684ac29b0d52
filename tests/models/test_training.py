from dataclasses import replace

import pytest

from models import training
from models.evaluation.backtest import replay
from models.evaluation.scorecard import score
from models.matching.weights import shipped_weights
from models.policy import DEFAULT_POLICY, NO_CORRECTIONS, Policy
from models.triage import triage
from tests.support import day, invented_tracker
from training_data.history import as_of


def threads_of(issues):
    return {issue.number: issue for issue in issues}


def test_with_few_marks_the_shipped_weights_stay():
    threads = threads_of(invented_tracker(40))
    result = training.retrain(
        threads.values, threads.get, training.build_index(threads.values), DEFAULT_POLICY, NO_CORRECTIONS
    )
    assert result.promote
    assert result.model.weights == shipped_weights()


def test_enough_marks_adapt_the_weights_without_the_newest(monkeypatch):
    threads, taught = threads_of(invented_tracker(640)), []
    fit = training.ranker.fit
    monkeypatch.setattr(training.ranker, "fit", lambda examples, *rest: taught.extend(examples) or fit(examples, *rest))
    model, figures = training.train(threads.values, threads.get, DEFAULT_POLICY, NO_CORRECTIONS)
    assert (figures.marks, figures.held_out, len(taught)) == (160, 50, 110)
    assert figures.adapted
    assert model.weights.ranker != shipped_weights().ranker


@pytest.mark.parametrize("is_worse", [False, True])
def test_only_a_model_that_is_no_worse_is_promoted(monkeypatch, is_worse):
    threads = threads_of(invented_tracker(120))
    current, build = training.build_index(threads.values), training.build_index

    def build_backwards(*arguments):
        model = build(*arguments)
        model.weights = replace(model.weights, ranker={name: -value for name, value in model.weights.ranker.items()})
        return model

    monkeypatch.setattr(training, "build_index", build_backwards if is_worse else build)
    result = training.retrain(threads.values, threads.get, current, DEFAULT_POLICY, NO_CORRECTIONS)
    assert result.promote != is_worse
    assert result.figures.found_by_current >= 25


@pytest.mark.parametrize(("unknown_to_current", "searches"), [(0, 2), (4, 3)])
def test_both_models_are_scored_on_the_same_duplicates_and_no_more_than_needed(
    monkeypatch, unknown_to_current, searches
):
    issues, searched, examples = invented_tracker(120), [], training.examples
    threads, current = threads_of(issues), training.build_index(lambda: issues[: 120 - unknown_to_current])
    newest = training.marked_duplicates(current)
    monkeypatch.setattr(training, "examples", lambda *given: searched.append(given[1]) or examples(*given))
    training.retrain(threads.values, threads.get, current, DEFAULT_POLICY, NO_CORRECTIONS)
    assert len(searched) == searches
    assert searched[0] == searched[-1] == newest


def test_a_model_built_from_a_spare_one_is_the_same_as_a_fresh_one():
    issues = invented_tracker(60)
    spare, threads = (
        training.build_index(lambda: issues[:50]),
        threads_of([replace(issues[1], body="Edited"), *issues[2:]]),
    )
    reused, fresh = training.build_index(threads.values, spare=spare), training.build_index(threads.values)
    assert reused is spare
    assert reused.entries.keys() == fresh.entries.keys()
    assert all(
        triage(issue, reused, threads.get).candidates == triage(issue, fresh, threads.get).candidates
        for issue in issues
    )
    assert training.build_index(threads.values, Policy(noise_patterns=("x",)), spare) is not spare


def test_no_answer_changes_when_the_future_is_cut_off():
    issues = invented_tracker(90)
    whole = [row.verdict for row in replay(issues)]
    for cut in (1, 37, 64):
        past = [as_of(issue, issues[cut].created_at) for issue in issues[: cut + 1]]
        assert [row.verdict for row in replay(past)] == whole[: cut + 1]
    assert [row.verdict for row in replay(reversed(issues), since=day(51))] == whole[50:]


def test_the_scorecard():
    issues = invented_tracker(120)
    card = score(list(replay(issues)), issues)
    quiet, balanced, eager = card.tallies.values()
    assert (card.issues, card.duplicates, card.has_enough_marks) == (120, 30, True)
    assert quiet.comments <= balanced.comments <= eager.comments
    assert card.found >= balanced.named_a_duplicate > 15
