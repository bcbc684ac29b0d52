"""TF-IDF with cosine similarity over several fields. Documents join at once, under the last fit's term weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from models.matching.fields import HASH_BITS, MAX_COUNT, Counts
from models.matching.postings import Postings, locate
from models.matching.table import Table

Floats = NDArray[np.floating[Any]]

REMOVED = -1  # in place of the number
TINY = 1e-9
_SUBLINEAR = np.concatenate(([0], 1 + np.log(np.arange(1, MAX_COUNT + 1)))).astype(np.float32)


@dataclass(frozen=True, slots=True)
class Overlap:
    """What one query shares with the documents."""

    keys: NDArray[np.int32]
    idf: Floats
    weights: Floats  # the query's TF-IDF vector, of unit length in each field
    lengths: Floats  # of that vector's fields, before scaling
    parts: list[sparse.csr_array]  # sublinear frequency of each of the query's terms in each document
    cosines: Floats  # documents by fields

    def frequencies(self, documents: NDArray[np.intp]) -> Floats:
        """Terms by the given documents, dense."""
        dense: Floats = np.sum([part[:, documents].toarray() for part in self.parts], axis=0)
        return dense


class Index:
    def __init__(self, fields: int) -> None:
        self._fields = fields
        self._postings = Postings()
        self._row_type = np.dtype([("number", "<i8"), ("time", "<f8"), ("digest", "<u4"), ("lengths", "<f4", fields)])
        self._table = Table(self._row_type)
        self._scale_table = Table(np.dtype((np.float32, fields)))
        self._idf_keys = np.empty(0, np.int32)
        self._idf = np.empty(0, np.float32)
        self.unseen_idf = 1.0

    @property
    def documents(self) -> NDArray[Any]:
        """A row for each document: its issue's number, when it was written, a checksum, and its fields' lengths."""
        return self._table.rows

    def add(self, terms: Counts, *, number: int, time: float, digest: int) -> int:
        lengths = self._lengths(terms.keys, _SUBLINEAR[terms.counts] * self._idf_of(terms.keys))
        self._table.grow(1)[0] = (number, time, digest, lengths)
        self._postings.add(terms)
        return len(self._table) - 1

    def remove(self, document: int) -> None:
        self.documents["number"][document] = REMOVED

    def fit(self, teachers: NDArray[np.bool_]) -> None:
        """Learn term weights from the chosen documents, and measure every document by them."""
        self._postings.merge()
        keys, matrix = self._postings.keys, self._postings.matrix()
        if not teachers.any() or not len(keys):
            return
        self.unseen_idf = float(np.log(teachers.sum() + 1) + 1)
        idf = np.empty(len(keys), np.float32)
        bounds = np.searchsorted(keys, np.arange(self._fields + 1) << HASH_BITS)
        for field in np.flatnonzero(np.diff(bounds)):  # one at a time, to keep the copies small
            terms = slice(bounds[field], bounds[field + 1])
            counts = matrix[terms]
            idf[terms] = TfidfTransformer().fit(counts[:, teachers].T.astype(np.float32)).idf_
            squares = _with_data(counts, (_SUBLINEAR**2)[counts.data])
            self.documents["lengths"][:, field] = np.sqrt(squares.T @ idf[terms] ** 2)
        self._scale_table = Table(np.dtype((np.float32, self._fields)))
        seen = ~np.isclose(idf, self.unseen_idf)
        self._idf_keys, self._idf = keys[seen], idf[seen]

    def search(self, query: Counts, min_idf: float = 0) -> Overlap:
        """Terms under `min_idf` count towards the query's length only. They add little, and have the longest lists."""
        keys, fields = query.keys, query.keys >> HASH_BITS
        idf = self._idf_of(keys)
        weights = _SUBLINEAR[query.counts] * idf
        lengths = self._lengths(keys, weights)
        weights /= lengths[fields] + TINY
        by_field = np.zeros((len(keys), self._fields), np.float32)
        by_field[np.arange(len(keys)), fields] = weights * idf
        parts = [_with_data(part, _SUBLINEAR.take(part.data)) for part in self._postings.holding(keys, idf >= min_idf)]
        products = parts[0].T @ by_field
        for part in parts[1:]:
            products += part.T @ by_field
        products *= self._scales()
        return Overlap(keys, idf, weights, lengths, parts, products)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        self._postings.purge(self.documents["number"] != REMOVED)
        learned = {"idf_keys": self._idf_keys, "idf": self._idf, "unseen_idf": np.array(self.unseen_idf)}
        return {"documents": self.documents, **learned, **self._postings.to_arrays()}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._table = Table(self._row_type, arrays["documents"])
        self._idf_keys, self._idf, self.unseen_idf = arrays["idf_keys"], arrays["idf"], float(arrays["unseen_idf"])
        self._postings.restore(arrays, len(self._table))

    def _scales(self) -> Floats:
        """One over each document's lengths. Kept in an array of its own, since every query multiplies by all of it."""
        if len(self._scale_table) < len(self._table):
            lengths = self.documents["lengths"][len(self._scale_table) :]
            self._scale_table.grow(len(lengths))[:] = 1 / (lengths + TINY)
        return self._scale_table.rows

    def _idf_of(self, keys: NDArray[np.int32]) -> Floats:
        positions, found = locate(self._idf_keys, keys)
        idf = np.full(len(keys), self.unseen_idf, np.float32)
        idf[found] = self._idf[positions[found]]
        return idf

    def _lengths(self, keys: NDArray[np.int32], weights: Floats) -> Floats:
        return np.sqrt(np.bincount(keys >> HASH_BITS, weights**2, self._fields)).astype(np.float32)


def _with_data(matrix: sparse.csr_array, data: Floats) -> sparse.csr_array:
    return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)
