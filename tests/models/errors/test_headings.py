import io

from models.errors import shared_root
from models.matching.storage import load_model, save_model
from models.training import build_index
from tests.support import make_issue

HEADING = "BrewError: the kettle pipeline rejected stage infusion"
CAUSES = [
    "KeyError: 'spout' is absent from the vessel registry",
    "ValueError: water temperature exceeds the boiling limit",
    "TypeError: leaves must be weighed before steeping starts",
    "OSError: limescale blocks the heating element sensor",
]


def reports(*logs):
    return [make_issue(number, f"Report {number}", f"```\n{log}\n```") for number, log in enumerate(logs, 1)]


def test_a_line_above_many_causes_becomes_a_heading_and_stays_one():
    issues = reports(*(f"{HEADING}\n{cause}" for cause in CAUSES), HEADING)
    model = build_index(lambda: issues)
    save_model(model, file := io.BytesIO())
    for each in (load_model(file), build_index(lambda: issues, spare=model)):
        assert "spout" in each.entries[1].errors[0].root
        assert not each.entries[5].known_errors
        assert each.errors_in("", f"```\n{HEADING}\n{CAUSES[1]}\n```")[0].text == CAUSES[1]


def test_a_heading_is_forgotten_when_it_turns_out_to_stand_alone():
    issues = reports(*(f"{HEADING}\n{cause}" for cause in CAUSES), *[HEADING] * 4)
    model = build_index(lambda: issues[:4])
    assert model.reading.headings
    for issue in issues[4:]:
        model.update(issue)
    entries = build_index(lambda: issues, spare=model).entries
    assert shared_root(entries[5].errors, entries[6].errors)


def test_before_it_is_learned_one_line_above_two_causes_joins_nothing():
    issues = reports(
        *(f"{HEADING}\n{cause}" for cause in (CAUSES[3], CAUSES[3].replace("heating element", "lid hinge"), CAUSES[3]))
    )
    first, other, same = (entry.errors for entry in build_index(lambda: issues).entries.values())
    assert not shared_root(first, other)
    assert shared_root(first, same)
