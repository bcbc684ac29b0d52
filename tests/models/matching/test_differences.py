import pytest

from models.matching.judging import judge
from models.training import build_index
from tests.support import invented_tracker, make_issue

TRACE = "```\njava.lang.IllegalStateException: the kettle lid is open\n    at tea.Kettle.{}(Kettle.java:4)\n```"


def judged(ours, theirs):
    issues = [*invented_tracker(20), make_issue(21, *theirs)]
    judgement = judge(make_issue(22, *ours), build_index(lambda: issues))
    place = [each.entry.number for each in judgement.candidates].index(21)
    return {name: values[place] for name, values in judgement.gate_features.items()}


@pytest.mark.parametrize(
    ("feature", "title", "body", "one", "other"),
    [
        ("another_system", "Kettle hangs", "It hangs on {}.", "Ubuntu", "macOS"),
        ("another_processor", "Kettle hangs", "It hangs on {}.", "aarch64", "x86_64"),
        ("another_version", "Kettle hangs", "It hangs in {}.", "1.2.3", "2.0.1"),
        ("another_code", "Kettle hangs", "```\nerror: kettle stopped with status {}\n```", "0x6e00", "0x6930"),
        ("name_missing", "Kettle hangs in `{}`", "It never returns.", "boil", "descale"),
        ("their_name_missing", "Kettle hangs with {}", "It never returns.", "--quick", "--gentle"),
        ("other_frames", "Kettle hangs", TRACE, "boil", "descale"),
    ],
)
def test_a_difference_is_seen_only_where_there_is_one(feature, title, body, one, other):
    first, second = ((title.format(each), body.format(each)) for each in (one, other))
    assert (judged(first, first)[feature], judged(first, second)[feature]) == (0, 1)


def test_silence_about_a_platform_is_no_difference():
    assert not judged(("Kettle hangs", "On Windows."), ("Kettle hangs", "Each time."))["another_system"]
