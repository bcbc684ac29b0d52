import pytest

from models.errors import extract_errors, shared_root, with_known_error

MESSAGE = "Unable to resolve brewer for blend 'tea.Oolong' in pantry"
KNOWN = extract_errors("", f"```\nKettleError: {MESSAGE}\n```")


def shared(body, known=KNOWN):
    return shared_root(with_known_error("", body, extract_errors("", body), known), known)


@pytest.mark.parametrize(
    "body",
    [
        f"Le bouton affiche « {MESSAGE} » et rien ne se passe.",
        f"**{MESSAGE}**",
        "```\nKettleError: Unable to resolve brewer for ble\nnd 'tea.Oolong' in pantry\n```",
        "```\nKettleError: Unable to resolve brewer for blend 'tea.Oolong' in cellar\n```",
        '{"Level":"Error","Why":{"Text":"' + MESSAGE.replace("'", "\\u0027") + '"}}',
        "```xml\n<failure>" + MESSAGE.replace("'", "&apos;") + "</failure>\n```",
    ],
)
def test_a_known_error_is_found_in_any_form(body):
    assert shared(body)


@pytest.mark.parametrize(
    "line",
    [
        MESSAGE.replace("Oolong", "Sencha"),
        MESSAGE.replace("Oolong", "Oolong2"),
        f"{MESSAGE}: the pantry door is jammed",
    ],
)
def test_another_symbol_or_a_deeper_cause_is_another_error(line):
    assert not shared(f"```\nKettleError: {line}\n```")


def test_a_short_or_stock_error_is_not_looked_for():
    known = extract_errors("", "```\nError: connection refused\n```")
    assert known
    assert not shared("They say **connection refused** here", known)


def test_a_known_error_on_another_line_does_not_become_the_root():
    body = f"```\nValueError: the spout diameter must be positive\n```\n\n**{MESSAGE}**"
    root, second = with_known_error("", body, extract_errors("", body), KNOWN)
    assert ("spout" in root.text, "Oolong" in second.text) == (True, True)


PLAIN = "database connection pool exhausted"


@pytest.mark.parametrize(
    ("known", "body"),
    [
        (f"Error: {PLAIN}", f"<!-- If you see {PLAIN}, read the FAQ -->"),
        (f"Error: {PLAIN}", f"```python\nraise Trouble('{PLAIN}')\n```"),
        (f"Error: {PLAIN}", f"```\nWARN {PLAIN}, retrying\n```"),
        ("fatal: not a git repository", "Please support folders that are not a git repository"),
        (
            "ImportError: cannot import name 'url_quote' from 'tea.urls'",
            "ImportError: cannot import name 'url_quote' from 'pot.utils'",
        ),
        (
            "error: operation sync_repo aborted on missing credentials",
            "error: operation sync_repo aborted on full disk",
        ),
        ("error TS2304: Cannot find name 'Buffer'.", "error TS2304: Cannot find name 'größe'."),
        ("error: exit code 2: user José lacks a home", "error: exit code 2: disk quota reached during upload"),
        ("Error: Can't resolve './auth/index'", "Error: Can't resolve './charts/index'"),
        (
            "A.java:3: error: cannot find symbol\n  Gson g;\n  ^\n  symbol: class Gson\n  location: class A",
            "```\nA.java:3: error: cannot find symbol\n  Pot g;\n  ^\n  symbol: class Pot\n  location: class A\n```",
        ),
    ],
)
def test_what_only_shares_words_with_a_known_error(known, body):
    assert not shared(body, extract_errors("", f"```\n{known}\n```"))


def test_only_the_error_is_quoted_from_a_sentence():
    known = extract_errors("", f"```\nError: {PLAIN}\n```")
    assert shared(f"my password is teapot and the connection is slow\nWe saw {PLAIN} today", known).text == PLAIN
