"""The logs in a downloaded file."""

import gzip
import io
import random
import tarfile
import time
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.github.downloads import UnreadableError
from bot.ingest import unpacking
from bot.ingest.log_names import Rank, rank_of_what_is_in
from bot.ingest.unpacking import logs_in

TEXT = "started\nthe kettle is on fire: déjà vu\n"
FILES = {"picture.png": b"\x89PNG\0\0", "inner.log": gzip.compress(b"x"), "logs/main.log": TEXT.encode()}


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return gzip.compress(data.getvalue(), mtime=0)


def gzipped(files):
    return gzip.compress(files["logs/main.log"], mtime=0)


def read(data):
    return {log.name: log.text for log in logs_in(io.BytesIO(data), "file", time.monotonic() + 30)}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_plain_text(encoding):
    assert read(TEXT.encode(encoding)) == {"file": TEXT}


def test_a_log_that_was_emptied_while_it_was_written():
    assert read(bytes(9001) + TEXT.encode()) == {"file": TEXT}


def test_the_end_of_a_windows_log_in_any_script(monkeypatch):
    monkeypatch.setattr(unpacking, "END_BYTES", 200)
    assert read(f"{'水壶' * 500}\r\n{TEXT}".encode("utf-16"))["file"].endswith(f"水壶\r\n{TEXT}")


@pytest.mark.parametrize(
    ("rank", "names"),
    [
        (
            Rank.NO_LOG,
            "LICENSE app/package.json CMakeLists.txt src/log.py log.png node_modules/a/b.txt __MACOSX/._a.log",
        ),
        (Rank.ANY_TEXT, "notes.txt gistfile1.txt terraform.json main.rs.txt project.zip"),
        (Rank.OLDER_LOG, "app.log.1 app.log.old app.log-2025-03-04"),
        (Rank.LOG, r"app.log app.log.gz logs.tar.gz BuildOutput.txt .cache/app.log logs\main.LOG"),
        (Rank.LOG_OF_A_FAILURE, "crash-1.txt hs_err_pid12.log stderr latest.log"),
    ],
)
def test_what_a_name_says(rank, names):
    assert {name: rank_of_what_is_in(name) for name in names.split()} == dict.fromkeys(names.split(), rank)


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_entries_that_are_no_text_take_no_logs_place(pack):
    others = {
        f"{name}{at}{end}": gzip.compress(b"x") for at in range(5) for name, end in [("a", ".log.gz"), ("crash", "")]
    }
    assert read(pack(others | {"main.log": TEXT.encode()})) == {"file/main.log": TEXT}


def test_the_logs_before_damage_or_a_cap_still_count(monkeypatch):
    archive = tarred({"main.log": TEXT.encode(), "core": random.Random(0).randbytes(100_000)})
    assert read(archive[:-5000]) == {"file/main.log": TEXT}
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", 50_000)
    assert read(tarred({"main.log": TEXT.encode(), "core": bytes(100_000)})) == {"file/main.log": TEXT}


@pytest.mark.parametrize(
    ("pack", "name"), [(zipped, "file/logs/main.log"), (tarred, "file/logs/main.log"), (gzipped, "file")]
)
def test_an_archive_gives_its_logs_and_past_the_caps_their_end_or_nothing(pack, name, monkeypatch):
    assert read(pack(FILES)) == {name: TEXT}
    monkeypatch.setattr(unpacking, "END_BYTES", 100)
    large = pack({"logs/main.log": b"." * 100_000 + TEXT.encode()})
    assert read(large)[name].endswith(TEXT)
    assert len(read(large)[name]) < 110
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", 50_000)
    with pytest.raises(UnreadableError, match="unpacks to over"):
        read(large)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"<!DOCTYPE html><title>Sign in</title>", "private or gone"),
        (zipped(FILES)[:-40], "damaged"),
        (bytes(500), "no text"),
        (zipped({f"{number}.log": b"a" for number in range(5001)}), "over 5,000 files"),
    ],
    ids=["a page", "cut", "binary", "many entries"],
)
def test_what_cannot_be_read_says_why(data, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(data)


@given(
    st.sampled_from([pack(FILES) for pack in (zipped, tarred, gzipped)]),
    st.integers(0, 400),
    st.binary(min_size=1, max_size=4),
)
def test_damage_anywhere_is_read_or_refused(data, place, damage):
    with suppress(UnreadableError):
        assert len(read(data[:place] + damage + data[place + len(damage) :])) <= len(FILES)
