from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.matching.fields import MAX_COUNT, Field, hash_terms, text_key
from models.matching.words import LONGEST_WORD, character_grams, terms_of


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("It is not crashing", ["not", "crash"]),
        ("readFiles", ["readfil", "read", "file"]),
        ("read_files", ["readfil", "read", "file"]),
        ("Café", ["cafe"]),
        ("无法启动", ["无法", "法启", "启动"]),
        ("0xdeadbeef 3f2a9c1d 42 404", ["404"]),
        ("z" * LONGEST_WORD, ["z" * LONGEST_WORD]),
        ("z" * (LONGEST_WORD + 1) + " crash", ["crash"]),
    ],
)
def test_terms(text, terms):
    assert terms_of(text) == terms


def test_character_grams_keep_operators_and_ignore_case_and_spacing():
    assert character_grams("`A`  += b") == [" a +", "a +=", " += ", "+= b", "= b "]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.text())
def test_any_text_is_counted_under_the_keys_of_its_terms(text):
    terms = terms_of(f"{text} {text}")
    keys, counts = hash_terms({Field.TEXT: terms})
    assert terms == terms_of(text) * 2
    assert list(zip(keys, counts, strict=True)) == sorted(Counter(map(text_key, terms)).items())


def test_keys_are_those_of_stored_models_and_counts_do_not_wrap():
    keys, counts = hash_terms({Field.TEXT: ["123456789"] * 300, Field.TITLE: ["123456789"]})
    assert (keys.tolist(), counts.tolist()) == ([0x03F43926, 0x13F43926], [MAX_COUNT, 1])
