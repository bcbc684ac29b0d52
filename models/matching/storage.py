"""A model as bytes: NumPy arrays and JSON in one archive, with a format version. Nothing is pickled."""

import json
import zipfile
from dataclasses import asdict
from pathlib import PurePosixPath
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from models.matching.entries import Entry
from models.matching.index import Index
from models.matching.model import Model
from models.matching.reading import Reading
from models.matching.themes import Themes
from models.matching.weights import Weights, shipped_weights

# Raise this when the terms or the arrays change. A stored model of another format is rebuilt from the stored issues.
FORMAT_VERSION = 1

_SETS = ("boilerplate", "headings")


class ModelFormatError(ValueError):
    pass


def save_model(model: Model, file: IO[bytes]) -> None:
    reading = asdict(model.reading) | {name: sorted(getattr(model.reading, name)) for name in _SETS}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("entries.jsonl", "w") as member:
            member.writelines(f"{json.dumps(entry.to_json())}\n".encode() for entry in model.entries.values())
        for folder, part in _parts(model).items():
            for name, array in part.to_arrays().items():
                with archive.open(f"{folder}/{name}.npy", "w") as member:
                    np.save(member, array, allow_pickle=False)
        # Last, because damage to the archive's directory can hide every member that follows it.
        header = {"format": FORMAT_VERSION, "reading": reading, "weights": asdict(model.weights)}
        archive.writestr("model.json", json.dumps(header))


def load_model(file: IO[bytes]) -> Model:
    try:
        with zipfile.ZipFile(file) as archive:
            return _model_in(archive)
    except MemoryError:
        raise
    except Exception as error:  # damage comes out of zipfile, zlib and NumPy as a dozen unrelated types
        raise ModelFormatError(f"The stored model cannot be read: {error}") from error


def _parts(model: Model) -> dict[str, Index | Themes]:
    return {"reports": model.reports, "comments": model.comments, "themes": model.themes}


def _model_in(archive: zipfile.ZipFile) -> Model:
    header = json.loads(archive.read("model.json"))
    if header["format"] != FORMAT_VERSION:
        raise ValueError(f"its format is {header['format']}, and this version of seenit reads {FORMAT_VERSION}")
    read = header["reading"]
    patterns = tuple(read["error_patterns"]), tuple(read["noise_patterns"])
    reading = Reading(frozenset(read["boilerplate"]), *patterns, read["code"], frozenset(read.get("headings", ())))
    weights, shipped = header["weights"], shipped_weights()
    # Features that were added after the model was stored weigh zero in it, so it answers as before until retrained.
    weights["ranker"] = dict.fromkeys(shipped.ranker, 0.0) | weights["ranker"]
    weights["gate"] = dict.fromkeys(shipped.gate, 0.0) | weights["gate"]
    model = Model(reading, Weights(**weights))
    for folder, part in _parts(model).items():
        paths = {PurePosixPath(path).stem: path for path in archive.namelist() if path.startswith(f"{folder}/")}
        part.restore({name: _array_in(archive, path) for name, path in paths.items()})
    with archive.open("entries.jsonl") as rows:
        for row in rows:
            model.link(Entry.from_json(json.loads(row)))
    return model


def _array_in(archive: zipfile.ZipFile, path: str) -> NDArray[Any]:
    with archive.open(path) as member:
        array: NDArray[Any] = np.load(member, allow_pickle=False)
        member.read()  # its checksum is compared only at its end, which a damaged shape stops short of
    return array
