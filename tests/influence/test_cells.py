import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.influence.arrays import cells


def test_cells_may_be_named_by_columns_in_chunks_as_a_join_on_many_threads_gives():
    places = pl.concat([pl.Series([0, 1], dtype=pl.Int32), pl.Series([2], dtype=pl.Int32)], rechunk=False)
    matrix = sp.csr_array(np.diag([4.0, 5.0, 6.0]))
    assert cells(matrix, places.to_numpy(), places.to_numpy()).tolist() == [4, 5, 6]
