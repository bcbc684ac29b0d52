from dataclasses import replace

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from models.matching.model import LARGE_TRACKER, Model
from models.policy import NO_CORRECTIONS, Corrections
from models.problems import clusters, membership
from models.problems.problem import Problems
from tests.support import day, make_comment, make_issue

LOOP = "Error: loading theme: template kettle_footer refers to itself"
QUOTA = "Error: the disk quota of volume moss_assets is exceeded"
EXPIRED = "Error: the signing certificate has expired yesterday"
HEADING = "Error: cannot render gallery page"
CODE = "import kettle\nkettle.brew(2)"
PROSE = "It crashes, and complains about kettle_footer."


def log(*lines):
    return "\n".join(["```", *lines, "```"])


def running(error, afterwards):
    return log(*(f"[2024-01-01 10:00:0{second}] {line}" for second, line in enumerate([error, *afterwards])))


WARNING = running(LOOP, ["INFO Listening on port 80", "INFO Served the front page"])


@pytest.fixture
def large(monkeypatch):
    """The rules for large trackers, without the wait for one."""
    monkeypatch.setattr(membership, "LARGE_TRACKER", 0)


def model_of(issues):
    model = Model()
    for issue in issues:
        model.update(issue)
    return model


def problems_in(model, corrections=NO_CORRECTIONS):
    return sorted([entry.number for entry in reports] for reports in Problems(model, {}.get, corrections).every())


def grouped(*issues):
    return problems_in(model_of(issues))


NUMBERS = st.integers(1, 8)
BODIES = st.sampled_from(
    [
        *map(log, [LOOP, LOOP, QUOTA, HEADING]),
        log(HEADING, QUOTA),
        log(HEADING, EXPIRED),
        f"{log(CODE)}\n{log(LOOP)}",
        log("stack trace:", LOOP),
        WARNING,
        PROSE,
        "Please add a dark mode.",
    ]
)
REMARKS = st.none() | BODIES | NUMBERS.map("Duplicate of #{}".format)
PAIRS = st.tuples(NUMBERS, NUMBERS).filter(lambda pair: pair[0] != pair[1])
CHANGES = st.one_of(
    st.tuples(st.just("write"), NUMBERS, st.sampled_from(["Help", "Footer loops"]), BODIES, REMARKS),
    st.tuples(st.just("remove"), NUMBERS),
    st.tuples(st.just("correct"), st.lists(PAIRS, max_size=2), st.frozensets(PAIRS, max_size=3)),
)


def written(number, title, body, remark):
    filed, is_mark = day(number * 9), bool(remark) and remark.startswith("Duplicate")
    author = "maintainer" if is_mark else f"reporter-{number}"
    comments = [make_comment(remark, author, id=number, created_at=filed)] if remark else []
    return make_issue(number, title, body, comments, created_at=filed, closed_at=filed if is_mark else None)


@pytest.mark.parametrize("large_from", [0, 6, LARGE_TRACKER])
@settings(max_examples=60, derandomize=True, deadline=None, phases=[Phase.generate])
@given(bodies=st.lists(BODIES, min_size=4, max_size=8), changes=st.lists(CHANGES, min_size=3, max_size=12))
def test_problems_that_are_kept_up_equal_those_built_afresh(large_from, bodies, changes):
    issues = {number: written(number, "Help", body, None) for number, body in enumerate(bodies, 1)}
    model, corrections = model_of(issues.values()), NO_CORRECTIONS
    with pytest.MonkeyPatch.context() as patch:
        for module in (clusters, membership):
            patch.setattr(module, "LARGE_TRACKER", large_from)
        problems_in(model)
        for kind, *details in changes:
            if kind == "write":
                issues[details[0]] = written(*details)
                model.update(issues[details[0]])
            elif kind == "remove":
                issues.pop(details[0], None)
                model.remove(details[0])
            else:
                corrections = Corrections(duplicates=dict(details[0]), distinct=details[1])
            kept_up = problems_in(model, corrections)
            assert kept_up == problems_in(model_of(issues.values()), corrections)
            assert sorted(number for problem in kept_up for number in problem) == sorted(issues)


def test_prose_that_names_the_failing_symbol_joins():
    assert grouped(make_issue(1, "Help", log(LOOP)), make_issue(2, "No site", PROSE)) == [[1, 2]]


@pytest.mark.parametrize(
    "other",
    [
        make_issue(9, "Colours", "Could kettle_footer be made blue?"),
        make_issue(9, "Help", f"{PROSE}\n{log(QUOTA)}"),
        make_issue(90, "No site", PROSE),
    ],
    ids=["no trouble", "another error", "months later"],
)
def test_naming_the_symbol_is_not_always_enough(other):
    assert grouped(make_issue(1, "Help", log(LOOP)), other) == [[1], [other.number]]


def test_a_symbol_that_the_tracker_has_long_known_joins_nothing():
    issues = [make_issue(number, "Help", log(LOOP) if number == 4 else PROSE) for number in range(1, 6)]
    assert grouped(*issues) == [[1], [2], [3], [4], [5]]


def test_a_log_that_is_pasted_later_joins():
    pasted = make_comment(log(LOOP), "reporter-2", created_at=day(3))
    assert grouped(make_issue(1, "Help", log(LOOP)), make_issue(2, "No site", "It is down.", [pasted])) == [[1, 2]]


def test_prose_that_names_two_errors_does_not_join_them():
    both = make_issue(3, "Help", "It fails on kettle_footer and on moss_assets.")
    assert grouped(make_issue(1, "Help", log(LOOP)), make_issue(2, "Help", log(QUOTA)), both) == [[1, 3], [2]]


def test_a_chain_of_weak_links_does_not_join_its_ends(large):
    first, middle, last = (make_issue(number, "Help", f"{log(CODE)}\n{log(LOOP)}") for number in (1, 25, 50))
    first, last = replace(first, title="Nested galleries"), replace(last, title="Translated menus")
    assert (grouped(first, middle), grouped(middle, last)) == ([[1, 25]], [[25, 50]])
    assert grouped(first, middle, last) == [[1, 25], [50]]


def test_an_error_that_only_heads_different_ones_joins_nothing():
    issues = make_issue(1, "Help", log(HEADING, QUOTA)), make_issue(2, "Help", log(HEADING, EXPIRED))
    assert grouped(*issues) == [[1], [2]]


@pytest.mark.parametrize(
    ("title", "body", "joins"),
    [
        ("Nothing builds", log(LOOP), True),
        ("Nothing builds", running(LOOP, []), True),
        ("Can I hide the console?", WARNING, False),
        ("The footer template refers to itself", WARNING, True),
        ("Translated menus", log(LOOP, "stack trace:"), False),
        ("Nested galleries", log(LOOP, "stack trace:"), True),
        ("Translated menus", f"{log(CODE)}\n{log(LOOP)}", False),
    ],
)
def test_months_later_an_error_joins_unless_there_are_signs_of_another_trigger(large, title, body, joins):
    found = grouped(make_issue(1, "Nested galleries", log(LOOP)), make_issue(200, title, body))
    assert found == ([[1, 200]] if joins else [[1], [200]])


@pytest.mark.parametrize("body", [WARNING, f"{log(CODE)}\n{log(LOOP)}"], ids=["a warning", "about their own code"])
def test_some_errors_join_a_burst_only_while_they_are_new(large, body):
    titles = {1: "Galleries", 2: "Menus", 3: "Feeds", 100: "Sitemaps", 101: "Drafts"}
    issues = [make_issue(number, title, body) for number, title in titles.items()]
    assert grouped(*issues) == [[1, 2, 3], [100], [101]]


def test_corrections_move_reports_at_once():
    model = model_of(make_issue(number, "Help", log(LOOP if number < 4 else QUOTA)) for number in range(1, 6))
    assert problems_in(model) == [[1, 2, 3], [4, 5]]
    assert problems_in(model, Corrections(distinct=frozenset({(2, 1)}))) == [[1, 3], [2], [4, 5]]
    assert problems_in(model, Corrections(duplicates={3: 4})) == [[1, 2], [3, 4, 5]]
    assert problems_in(model, Corrections(duplicates={4: 1})) == [[1, 2, 3, 4, 5]]
    assert problems_in(model) == [[1, 2, 3], [4, 5]]
