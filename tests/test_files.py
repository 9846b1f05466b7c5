import errno
import io
import os

import polars as pl
import pytest

from swaymap import SwaymapError
from swaymap.files import replacing


class FullDisk(io.BytesIO):
    def write(self, _):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_a_full_disk_under_parquet_is_named(tmp_path):
    message = r"Cannot write .*a\.parquet: No space left on device\.$"
    with pytest.raises(SwaymapError, match=message), replacing(tmp_path / "a.parquet"):
        pl.DataFrame({"a": range(100_000)}).write_parquet(FullDisk())


def test_other_errors_of_polars_pass_through(tmp_path):
    with pytest.raises(pl.exceptions.ComputeError), replacing(tmp_path / "a.parquet"):
        pl.read_parquet(b"no table")
