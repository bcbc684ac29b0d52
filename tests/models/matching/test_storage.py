import io
import zipfile
from dataclasses import replace

import pytest

from models.matching.judging import judge
from models.matching.storage import ModelFormatError, load_model, save_model
from models.training import build_index
from tests.support import invented_tracker, make_comment, make_issue

ISSUES = [*invented_tracker(30), make_issue(31, "Crash", "```\nKeyError: 'layout' is not a known template\n```")]


def saved(model):
    file = io.BytesIO()
    save_model(model, file)
    return file


def answers(model):
    return [
        (each.entry.number, round(each.confidence, 5)) for issue in ISSUES for each in judge(issue, model).candidates
    ]


def test_a_loaded_model_is_the_same_and_goes_on_learning():
    model = build_index(lambda: ISSUES[10:])
    model.weights = replace(model.weights, ranker=model.weights.ranker | {"text": 5.0})
    model.remove(15)
    loaded = load_model(saved(model))
    assert (loaded, loaded.entries, answers(loaded)) == (model, model.entries, answers(model))
    for issue in ISSUES[:10]:
        model.update(issue)
        loaded.update(issue)
    assert answers(loaded) == answers(model)


@pytest.mark.parametrize("duplicates_body", ["It hangs.", "It hangs, as in #41."])
def test_a_mark_deleted_from_the_originals_thread_leaves_no_citation_behind(duplicates_body):
    mark = make_comment("#42 is a duplicate of this.", "maintainer")
    original = make_issue(41, "Export hangs on large files", comments=[mark])
    model = build_index(lambda: [original, make_issue(42, "Large export hangs", duplicates_body)])
    assert model.marks() == [(42, 41)]
    model.update(replace(original, comments=()))
    assert model.cited_by[41] == load_model(saved(model)).cited_by[41]
    assert (42 in model.cited_by[41]) == ("#41" in duplicates_body)


def test_a_mark_in_the_originals_thread_outlasts_the_duplicates_own_link():
    original = make_issue(41, "Export hangs", comments=[make_comment("#42 is a duplicate of this.", "maintainer")])
    duplicate = make_issue(42, "Large export hangs", "It hangs, as in #41.")
    model = build_index(lambda: [original, duplicate])
    model.update(replace(duplicate, body="It hangs."))
    assert list(model.cited_by[41]) == [42]
    assert model.cited_by[41] == load_model(saved(model)).cited_by[41]


def test_a_feature_that_is_newer_than_a_stored_model_weighs_zero_in_it():
    model = build_index(lambda: ISSUES)
    ranker, gate = dict(model.weights.ranker), dict(model.weights.gate)
    del ranker["age"], gate["margin"]
    model.weights = replace(model.weights, ranker=ranker, gate=gate)
    loaded = load_model(saved(model))
    model.weights = replace(model.weights, ranker=ranker | {"age": 0}, gate=gate | {"margin": 0})
    assert answers(loaded) == answers(model)


def test_a_truncated_model_is_refused():
    with pytest.raises(ModelFormatError):
        load_model(io.BytesIO(saved(build_index(lambda: ISSUES)).getvalue()[:-100]))


def test_a_flipped_byte_is_refused_or_changes_nothing():
    def contents(model):
        with zipfile.ZipFile(saved(model)) as archive:
            return [member.CRC for member in archive.infolist()]

    whole = saved(build_index(lambda: ISSUES[-3:])).getvalue()
    expected, refused = contents(load_model(io.BytesIO(whole))), 0
    offsets = range(0, len(whole), len(whole) // 120)
    for offset in offsets:
        damaged = bytearray(whole)
        damaged[offset] ^= 0xFF
        try:
            assert contents(load_model(io.BytesIO(damaged))) == expected
        except ModelFormatError:
            refused += 1
    assert refused > len(offsets) / 2


def test_damage_cannot_hide_the_themes_which_older_models_lack():
    damaged = bytearray(saved(build_index(lambda: ISSUES[-3:])).getvalue())
    damaged[damaged.rindex(b"comments/counts.npy") - 13] ^= 0xFF  # the length of that member's comment
    with pytest.raises(ModelFormatError):
        load_model(io.BytesIO(damaged))
