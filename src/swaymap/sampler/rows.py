"""Sparse rows of float32."""

import numpy as np
import scipy.sparse as sp


def scaled_to(rows: sp.csr_array, totals: np.ndarray | np.float32) -> sp.csr_array:
    """The same rows, each summing to its total."""
    factors = totals / np.maximum(rows @ np.ones(rows.shape[1], np.float32), np.float32(1e-30))
    values = (rows.data * np.repeat(factors, np.diff(rows.indptr))).astype(np.float32, copy=False)
    return sp.csr_array((values, rows.indices.astype(np.int32, copy=False), narrow(rows.indptr)), rows.shape)


def narrow(starts: np.ndarray) -> np.ndarray:
    """Row starts in 32 bits where they fit, or SciPy widens the column numbers too."""
    return starts.astype(np.int32, copy=False) if starts[-1] < 2**31 else starts
