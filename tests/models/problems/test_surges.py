import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.matching.entries import Entry
from models.matching.features import DAY
from models.problems.surges import FEWEST_PEOPLE, Surge, surges_of

HOUR = DAY / 24


def reports(hours, authors=None):
    authors = authors or [f"person-{place}" for place in range(len(hours))]
    filed = enumerate(zip(sorted(hours), authors, strict=True))
    return [Entry(number, hour * HOUR, number, (), author=author) for number, (hour, author) in filed]


@pytest.mark.parametrize(
    ("hours", "authors"),
    [([0, 1, 2], "abc"), ([0, 1, 2, 24], "abcd"), (range(8), "aaaaaabc"), (range(0, 1000, 12), None)],
    ids=["too few", "too slow", "one person files many", "two a day"],
)
def test_no_surge(hours, authors):
    assert surges_of(reports(hours, authors)) == []


def test_a_surge_lasts_until_a_day_after_its_last_fast_report():
    assert surges_of(reports([0, 1, 2, 3, 20, 40])) == [Surge(3 * HOUR, 44 * HOUR, 5)]


def test_a_later_burst_is_another_surge():
    assert [each.began / HOUR for each in surges_of(reports([0, 1, 2, 3, 500, 501, 502, 503]))] == [3, 503]


def test_a_busy_problem_needs_more():
    usual = list(range(0, 30 * 24, 12))
    assert surges_of(reports([*usual, *[721] * 4])) == []
    assert [each.people for each in surges_of(reports([*usual, *[721] * 8]))] == [9]


def test_one_person_cannot_raise_the_usual_rate():
    assert len(surges_of(reports([*range(100), 200, 201, 202, 203], "a" * 100 + "bcde"))) == 1


@given(st.lists(st.tuples(st.integers(0, 100), st.sampled_from("abcdefgh")), min_size=1))
def test_without_a_busy_past_it_is_enough_people_in_a_day(filed):
    filed = sorted(filed)
    most = max(len({author for hour, author in filed if end - 24 < hour <= end}) for end, _ in filed)
    found = surges_of(reports(*zip(*filed, strict=True)))
    assert max((each.people for each in found), default=0) == (most if most >= FEWEST_PEOPLE else 0)
