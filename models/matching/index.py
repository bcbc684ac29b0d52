"""Nearest neighbours by the cosine of TF-IDF vectors, as a scikit-learn estimator that documents can join and leave."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.utils.validation import check_is_fitted

from models.matching.fields import HASH_BITS, MAX_COUNT, Counts
from models.matching.postings import Postings, locate
from models.matching.table import Table

Floats = NDArray[np.floating[Any]]
Source = tuple[int, float, int]  # of a document: its issue's number, when it was written, and a checksum of its text

REMOVED = -1  # in place of the number
TINY = 1e-9
_NO_SOURCE: Source = (0, 0.0, 0)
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


class Index(BaseEstimator):  # type: ignore[misc]
    """With one field, this is `TfidfVectorizer(sublinear_tf=True)` followed by `NearestNeighbors(metric="cosine")`."""

    def __init__(self, n_fields: int = 1) -> None:
        self.n_fields = n_fields

    @property
    def documents_(self) -> NDArray[Any]:
        """A row for each document: its `Source`, and its fields' lengths."""
        return self._table.rows

    @property
    def nbytes(self) -> int:
        return self._postings.nbytes + sum(each.nbytes for each in (self.documents_, self.idf_keys_, self.idf_))

    def fit(self, X: Iterable[Counts], y: Iterable[Source] | None = None) -> Self:  # noqa: N803
        row = [("number", "<i8"), ("time", "<f8"), ("digest", "<u4"), ("lengths", "<f4", (self.n_fields,))]
        self._postings, self._table = Postings(), Table(np.dtype(row))
        self._scale_table = Table(np.dtype((np.float32, (self.n_fields,))))
        self.idf_keys_, self.idf_, self.unseen_idf_ = np.empty(0, np.int32), np.empty(0, np.float32), 1.0
        return self.partial_fit(X, y).fit_idf()

    def partial_fit(self, X: Iterable[Counts], y: Iterable[Source] | None = None) -> Self:  # noqa: N803
        """Appends documents, which can be found at once. Term weights stay as they are until `fit_idf`."""
        if not hasattr(self, "idf_"):
            return self.fit(X, y)
        documents = zip(X, repeat(_NO_SOURCE)) if y is None else zip(X, y, strict=True)
        for terms, source in documents:
            lengths = self._lengths(terms.keys, _SUBLINEAR[terms.counts] * self.idf_of(terms.keys))
            self._table.grow(1)[0] = (*source, lengths)
            self._postings.add(terms)
        return self

    def remove(self, document: int) -> None:
        self.documents_["number"][document] = REMOVED

    def fit_idf(self, among: NDArray[np.bool_] | bool = True) -> Self:
        """Learns term weights from the chosen documents, and measures every document by them."""
        teachers = among & (self.documents_["number"] != REMOVED)
        self._postings.merge()
        keys, matrix = self._postings.keys, self._postings.matrix()
        if not teachers.any() or not len(keys):
            return self
        self.unseen_idf_ = float(np.log(teachers.sum() + 1) + 1)
        idf = np.empty(len(keys), np.float32)
        bounds = np.searchsorted(keys, np.arange(self.n_fields + 1) << HASH_BITS)
        for field in np.flatnonzero(np.diff(bounds)):  # one at a time, to keep the copies small
            terms = slice(bounds[field], bounds[field + 1])
            counts = matrix[terms]
            idf[terms] = TfidfTransformer().fit(counts[:, teachers].T.astype(np.float32)).idf_
            squares = _with_data(counts, (_SUBLINEAR**2)[counts.data])
            self.documents_["lengths"][:, field] = np.sqrt(squares.T @ idf[terms] ** 2)
        self._scale_table = Table(self._scale_table.dtype)
        seen = ~np.isclose(idf, self.unseen_idf_)
        self.idf_keys_, self.idf_ = keys[seen], idf[seen]
        return self

    def kneighbors(self, X: Iterable[Counts], n_neighbors: int = 5, return_distance: bool = True) -> Any:  # noqa: N803
        """For each query, the cosine distances (averaged over the fields) and the rows of the nearest documents."""
        check_is_fitted(self)
        size = np.count_nonzero(self.documents_["number"] != REMOVED)
        if not 0 < n_neighbors <= size:
            raise ValueError(f"n_neighbors is {n_neighbors}, and must be from 1 to the {size} documents in the index")
        cosines = np.array([self.search(query).cosines.mean(axis=1) for query in X])
        rows = np.array([self.nearest(each, n_neighbors, above=-1) for each in cosines])
        return (np.maximum(1 - np.take_along_axis(cosines, rows, axis=1), 0), rows) if return_distance else rows

    def nearest(self, closeness: Floats, count: int, *, above: float = 0, until: float = np.inf) -> NDArray[np.intp]:
        """The rows of the closest documents that were written before `until`, closest first."""
        rows = np.flatnonzero(closeness > above)
        rows = rows[(self.documents_["number"][rows] != REMOVED) & (self.documents_["time"][rows] < until)]
        if len(rows) > count:
            rows = np.sort(rows[np.argpartition(closeness[rows], -count)[-count:]])
        return np.take(rows, np.argsort(-closeness[rows], kind="stable"))

    def search(self, query: Counts, min_idf: float = 0) -> Overlap:
        """Terms under `min_idf` count towards the query's length only. They add little, and have the longest lists."""
        keys, fields = query.keys, query.keys >> HASH_BITS
        idf = self.idf_of(keys)
        weights = _SUBLINEAR[query.counts] * idf
        lengths = self._lengths(keys, weights)
        weights /= lengths[fields] + TINY
        by_field = np.zeros((len(keys), self.n_fields), np.float32)
        by_field[np.arange(len(keys)), fields] = weights * idf
        parts = [_with_data(part, _SUBLINEAR.take(part.data)) for part in self._postings.holding(keys, idf >= min_idf)]
        products = parts[0].T @ by_field
        for part in parts[1:]:
            products += part.T @ by_field
        products *= self._scales()
        return Overlap(keys, idf, weights, lengths, parts, products)

    def frequencies_in(self, field: int) -> tuple[NDArray[np.int32], sparse.csr_array]:
        """The keys of a field's terms, and their sublinear frequencies as documents by terms."""
        self._postings.merge()
        terms = slice(*np.searchsorted(self._postings.keys, [field << HASH_BITS, (field + 1) << HASH_BITS]))
        counts = self._postings.matrix()[terms]
        return self._postings.keys[terms], sparse.csr_array(_with_data(counts, _SUBLINEAR[counts.data]).T)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        self._postings.purge(self.documents_["number"] != REMOVED)
        learned = {"idf_keys": self.idf_keys_, "idf": self.idf_, "unseen_idf": np.array(self.unseen_idf_)}
        return {"documents": self.documents_, **learned, **self._postings.to_arrays()}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._table = Table(self._table.dtype, arrays["documents"])
        self.idf_keys_, self.idf_, self.unseen_idf_ = arrays["idf_keys"], arrays["idf"], float(arrays["unseen_idf"])
        self._postings.restore(arrays, len(self._table))

    def _scales(self) -> Floats:
        """One over each document's lengths. Kept in an array of its own, since every query multiplies by all of it."""
        if len(self._scale_table) < len(self._table):
            lengths = self.documents_["lengths"][len(self._scale_table) :]
            self._scale_table.grow(len(lengths))[:] = 1 / (lengths + TINY)
        return self._scale_table.rows

    def idf_of(self, keys: NDArray[np.int32]) -> Floats:
        positions, found = locate(self.idf_keys_, keys)
        idf = np.full(len(keys), self.unseen_idf_, np.float32)
        idf[found] = self.idf_[positions[found]]
        return idf

    def _lengths(self, keys: NDArray[np.int32], weights: Floats) -> Floats:
        return np.sqrt(np.bincount(keys >> HASH_BITS, weights**2, self.n_fields)).astype(np.float32)


def _with_data(matrix: sparse.csr_array, data: Floats) -> sparse.csr_array:
    return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)
