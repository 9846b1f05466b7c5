"""Small array operations that the queries share."""

import numpy as np
import scipy.sparse as sp

from swaymap.errors import SwaymapError


def indicator(numbers: np.ndarray, count: int) -> sp.csr_array:
    """A row for each number, with a 1 in that column. The row of a negative number is empty."""
    known = numbers >= 0
    starts = np.concatenate([[0], np.cumsum(known)]).astype(np.int32)
    return sp.csr_array((np.ones(starts[-1]), numbers[known].astype(np.int32), starts), shape=(len(numbers), count))


def with_values(matrix: sp.csr_array, values: np.ndarray) -> sp.csr_array:
    """Other values in the same cells. The indices are copied, since SciPy sorts them in place when it likes."""
    return sp.csr_array((values, matrix.indices.copy(), matrix.indptr.copy()), shape=matrix.shape)


def pattern(matrix: sp.csr_array) -> sp.csr_array:
    """A 1 in every stored cell."""
    return with_values(matrix, np.ones(matrix.nnz))


def squared(matrix: sp.csr_array) -> sp.csr_array:
    return with_values(matrix, matrix.data**2)


def scale_rows(matrix: sp.csr_array, factors: np.ndarray) -> sp.csr_array:
    return with_values(matrix, matrix.data * np.repeat(factors, np.diff(matrix.indptr)))


def entry_rows(matrix: sp.csr_array) -> np.ndarray:
    """The row of every stored cell."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def cells(matrix: sp.csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The value at each row and column."""
    if not len(rows):
        return np.zeros(0)
    matrix.sum_duplicates()  # sorted rows are searched by bisection
    return matrix[rows.copy(), columns.copy()]  # SciPy rejects the array that Polars makes of several chunks


def column(matrix: sp.csr_array, number: int) -> np.ndarray:
    return matrix @ (np.arange(matrix.shape[1]) == number).astype(matrix.dtype)


def ratio(numerator: np.ndarray | float, denominator: np.ndarray) -> np.ndarray:
    """The quotient, or 0 where there is nothing to divide by."""
    return np.divide(
        numerator, denominator, out=np.zeros(np.broadcast(numerator, denominator).shape), where=denominator > 0
    )


def largest(values: np.ndarray, top: int | None) -> np.ndarray:
    """The positions of the `top` largest values, or of all, largest first and equal ones in order."""
    if top is None or top >= len(values):
        return np.argsort(-values, kind="stable")
    if top < 1:
        raise SwaymapError(f"The number of rows to list must be at least 1, not {top}.")
    contenders = np.flatnonzero(values >= np.partition(values, -top)[-top])
    return contenders[np.argsort(-values[contenders], kind="stable")[:top]]


def largest_positive(values: np.ndarray, top: int | None) -> np.ndarray:
    positive = np.flatnonzero(values > 0)
    return positive[largest(values[positive], top)]
