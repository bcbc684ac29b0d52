"""Which documents hold each term: a large sorted part, and a small unsorted one for what came since."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from models.matching.fields import Counts
from models.matching.table import Table

# Every query scans the unsorted part, and a merge copies the sorted one: these balance the two costs.
MIN_MERGE = 30_000
MERGE_SHARE = 1 / 40
MERGE_SHARE_UNASKED = 1 / 6  # with no query in between, as while an index is built
_FILTER_MASK = 0xFFFF

_POSTING = np.dtype([("key", np.int32), ("document", np.int32), ("count", np.uint8)], align=True)


class Postings:
    def __init__(self) -> None:
        self.keys = np.empty(0, np.int32)
        self._starts = np.zeros(1, np.int32)
        self._documents = np.empty(0, np.int32)
        self._counts = np.empty(0, np.uint8)
        self._recent = Table(_POSTING)
        self._size = 0

    @property
    def nbytes(self) -> int:
        return sum(each.nbytes for each in (self.keys, self._starts, self._documents, self._counts, self._recent.rows))

    def add(self, terms: Counts) -> None:
        """Append the next document."""
        rows = self._recent.grow(len(terms.keys))
        rows["key"], rows["document"], rows["count"] = terms.keys, self._size, terms.counts
        self._size += 1
        self._merge_above(MERGE_SHARE_UNASKED)

    def holding(self, keys: NDArray[np.int32], wanted: NDArray[np.bool_]) -> list[sparse.csr_array]:
        """Counts of the sorted `keys` (rows) in every document (columns), as parts with no document in common."""
        self._merge_above(MERGE_SHARE)
        positions, found = locate(self.keys, keys)
        found &= wanted
        known = self.matrix()[positions[found]]
        starts = known.indptr[np.concatenate(([0], np.cumsum(found)))]
        parts = [sparse.csr_array((known.data, known.indices, starts), shape=(len(keys), self._size))]
        if len(self._recent):
            parts.append(self._recent_holding(keys, wanted))
        return parts

    def matrix(self) -> sparse.csr_array:
        """The sorted part, terms by documents."""
        return sparse.csr_array((self._counts, self._documents, self._starts), shape=(len(self.keys), self._size))

    def merge(self) -> None:
        recent = self._recent.rows[np.argsort(self._recent.rows["key"], kind="stable")]
        places = self._starts[np.searchsorted(self.keys, recent["key"], side="right")]
        self._documents = np.insert(self._documents, places, recent["document"])
        self._counts = np.insert(self._counts, places, recent["count"])

        keys, added = np.unique(recent["key"], return_counts=True)
        positions, found = locate(self.keys, keys)
        lengths = np.diff(self._starts)
        lengths[positions[found]] += added[found]
        self._set_lengths(np.insert(lengths, positions[~found], added[~found]))
        self.keys = np.insert(self.keys, positions[~found], keys[~found])
        self._recent = Table(_POSTING)

    def purge(self, alive: NDArray[np.bool_]) -> None:
        """Drop the terms of the documents that are not alive."""
        self.merge()
        dropped = np.flatnonzero(~alive[self._documents])
        if len(dropped):
            lengths = np.diff(self._starts - np.searchsorted(dropped, self._starts))
            self._documents, self._counts = np.delete(self._documents, dropped), np.delete(self._counts, dropped)
            self.keys = self.keys[lengths > 0]
            self._set_lengths(lengths[lengths > 0])

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        self.merge()
        return {"keys": self.keys, "starts": self._starts, "holders": self._documents, "counts": self._counts}

    def restore(self, arrays: Mapping[str, NDArray[Any]], size: int) -> None:
        self.keys, self._starts = arrays["keys"], arrays["starts"]
        self._documents, self._counts, self._size = arrays["holders"], arrays["counts"], size
        self.matrix().check_format()  # sparse products trust their indices

    def _merge_above(self, share: float) -> None:
        if len(self._recent) > max(MIN_MERGE, share * len(self._documents)):
            self.merge()

    def _set_lengths(self, lengths: NDArray[Any]) -> None:
        self._starts = np.cumsum(np.insert(lengths, 0, 0), dtype=np.int32)

    def _recent_holding(self, keys: NDArray[np.int32], wanted: NDArray[np.bool_]) -> sparse.csr_array:
        # A table of the keys' low bits turns most postings away before the slower exact search.
        passes = np.zeros(_FILTER_MASK + 1, np.bool_)
        passes[keys & _FILTER_MASK] = True
        recent = self._recent.rows
        likely = np.flatnonzero(passes.take(recent["key"] & _FILTER_MASK))
        rows, found = locate(keys, recent["key"][likely])
        found &= wanted.take(rows, mode="clip")
        hits = likely[found]
        cells = (rows[found].astype(np.int32), recent["document"][hits])
        return sparse.csr_array((recent["count"][hits], cells), shape=(len(keys), self._size))


def locate(haystack: NDArray[Any], needles: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Where each needle stands, or would stand, in a sorted array, and whether it is there."""
    positions = np.searchsorted(haystack, needles)
    if not len(haystack):
        return positions, np.zeros(len(needles), np.bool_)
    return positions, haystack.take(positions, mode="clip") == needles
