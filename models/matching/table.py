"""A NumPy array that can be appended to."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

GROWTH = 1.25


class Table:
    def __init__(self, dtype: np.dtype[Any], rows: NDArray[Any] | None = None) -> None:
        self._buffer = np.zeros(0, dtype) if rows is None else rows.astype(dtype, casting="equiv", copy=False)
        self.dtype, self._length = dtype, len(self._buffer)

    def __len__(self) -> int:
        return self._length

    @property
    def rows(self) -> NDArray[Any]:
        return self._buffer[: self._length]

    def grow(self, count: int) -> NDArray[Any]:
        """Add zeroed rows, and return them to be filled in."""
        start, end = self._length, self._length + count
        if end > len(self._buffer):
            larger = np.zeros(int(end * GROWTH), self.dtype)
            larger[:start] = self.rows
            self._buffer = larger
        self._length = end
        return self._buffer[start:end]
