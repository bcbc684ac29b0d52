import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.problems.personal import common_error, impersonal_advice, impersonal_title

WALLET = "4" + "Ab3xZ9kQ" * 11


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        ("/home/ann/app/src/Io.cpp:48:10: fatal error: uv.h: missing", "Io.cpp: fatal error: uv.h: missing"),
        (r"C:\Users\Ann Lee\My Work\a.c(72): error C2059", "a.c: error C2059"),
        ("error at C:/Users/Ann Lee/Program Files (x86)/a.cmake", "error at a.cmake"),
        ("cannot write to /home/ann", "cannot write to USER"),
        ("[2024-01-02 10:11:12.5] pool.ann.example:3333 DNS error", "HOST DNS error"),
        ("dial 10.1.2.3:80 or [fe80::1]:80 or ann-pc.local failed", "dial HOST or HOST or HOST failed"),
        (f"login of {WALLET} refused", "login of ID refused"),
        ("GET https://ann.example/x?y=1 failed for ann@mail.example", "GET URL failed for USER@HOST"),
        ("bad word ann@laptop:~ $ ls", "bad word USER@HOST:~ $ ls"),
        ('algorithm "cn-heavy/0" failed (0xc000007b)', 'algorithm "cn-heavy/0" failed (0xc000007b)'),
        ("java.io.IOException in vld1q_u8_x4", "java.io.IOException in vld1q_u8_x4"),
    ],
)
def test_one_reporters_error(written, clean):
    assert common_error([written]) == clean


@given(st.lists(st.text("bcdxyz", min_size=3, max_size=8), min_size=2, max_size=7, unique=True))
def test_a_word_that_differs_between_reporters_goes(names):
    assert common_error([f"role '{name}' may not log in" for name in names]) == "role '…' may not log in"


def test_a_file_name_that_differs_leaves_no_stump():
    assert common_error(["ann.c:1:2: error: bad cast", "bob.c:3:4: error: bad cast"]) == "error: bad cast"


@given(st.lists(st.text(), min_size=1, max_size=3))
def test_any_error_becomes_one_line(texts):
    assert "\n" not in common_error(texts)


def test_advice_keeps_what_is_needed_to_follow_it():
    advice = f"Use 8.8.8.8, clone git@example.com:a/b, check out {'3fa9' * 10} and edit /etc/hosts"
    assert impersonal_advice(advice) == advice
    assert impersonal_advice(f"/home/ann/run -u {WALLET}") == "/home/USER/run -u ID"


def test_a_title():
    assert (
        impersonal_title("v6.21.3 in /Users/ann/x can't reach 10.0.0.7") == "v6.21.3 in /Users/USER/x can't reach HOST"
    )
