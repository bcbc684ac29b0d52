"""Latent semantic analysis of a repository's reports, so that words which its people use together count as alike."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import normalize

from models.matching.fields import HASH_BITS, HASH_MASK, Counts, Field
from models.matching.index import REMOVED, TINY, Floats, Index
from models.matching.postings import locate
from models.matching.table import Table

FIELDS = (Field.TEXT, Field.LEAD)
DIMENSIONS = 150
FEWEST_REPORTS, MOST_REPORTS = 400, 20_000  # to learn from
FEWEST_USES, MOST_TERMS = 3, 20_000

_ROW = np.dtype((np.float16, (len(FIELDS), DIMENSIONS)))


class Themes:
    """Until it is fitted, and for a small tracker, it knows nothing."""

    def __init__(self) -> None:
        self._keys = np.empty(0, np.int32)
        self._directions = np.empty((0, DIMENSIONS), np.float16)  # of each term, times its IDF
        self._documents = Table(_ROW)

    def __bool__(self) -> bool:
        return bool(len(self._keys))

    def fit(self, index: Index) -> Self:
        teachers = np.flatnonzero(index.documents_["number"] != REMOVED)[-MOST_REPORTS:]
        keys, frequencies = index.frequencies_in(Field.TEXT)
        uses = np.bincount(frequencies[teachers].indices, minlength=len(keys))
        common = np.sort(np.argsort(-uses, kind="stable")[: min(MOST_TERMS, np.count_nonzero(uses >= FEWEST_USES))])
        if len(teachers) < FEWEST_REPORTS or len(common) <= DIMENSIONS:
            return self
        self._keys, idf = keys[common], index.idf_of(keys[common])
        vectors = normalize(frequencies[teachers][:, common] @ sparse.diags_array(idf))
        del frequencies  # the next line is where a retrain's memory peaks
        components = TruncatedSVD(DIMENSIONS, n_iter=3, random_state=0).fit(vectors).components_
        self._directions = (components.T * idf[:, None]).astype(np.float16)
        del vectors, components
        rows = self._documents.grow(len(index.documents_))
        for place, field in enumerate(FIELDS):
            rows[:, place] = self._project(*index.frequencies_in(field))
        return self

    def add(self, terms: Counts) -> None:
        """Call it for each document that the index gains."""
        if self:
            self._documents.grow(1)[0] = self._of(terms)

    def cosines(self, query: Counts, documents: NDArray[np.intp]) -> Floats:
        """Documents by FIELDS."""
        return np.asarray((self._documents.rows[documents].astype(np.float32) * self._of(query)).sum(axis=2))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {"keys": self._keys, "directions": self._directions, "documents": self._documents.rows}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        if arrays:  # a model of an earlier version has none
            self._keys, self._directions = arrays["keys"], arrays["directions"]
            self._documents.grow(len(arrays["documents"]))[:] = arrays["documents"]

    def _of(self, terms: Counts) -> Floats:
        frequencies = 1 + np.log(terms.counts[None], dtype=np.float32)
        in_fields = (terms.keys >> HASH_BITS == field for field in FIELDS)
        return np.vstack([self._project(terms.keys[each], frequencies[:, each]) for each in in_fields])

    def _project(self, keys: NDArray[np.int32], frequencies: Floats | sparse.csr_array) -> Floats:
        places, known = locate(self._keys, keys & HASH_MASK)
        vectors = frequencies[:, np.flatnonzero(known)] @ self._directions[places[known]].astype(np.float32)
        return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + TINY))
