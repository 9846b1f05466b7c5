"""Writing files so that a failure never damages what was there."""

import glob
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from swaymap.errors import SwaymapError

PathLike = str | os.PathLike[str]
# How Polars words a failed write of Parquet, for which it raises no OSError.
_FAILED_PARQUET = re.compile(r"underlying IO error: (?:\[Errno \d+\] )?([^(\n]+)")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path, with the same extension, that takes the place of `path` if the block succeeds."""
    target = Path(path).resolve()
    scratch = target.with_name(f".{secrets.token_hex(4)}.{target.name}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                scratch.chmod(target.stat().st_mode)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise SwaymapError(f"Cannot write {path}: {error.strerror or error}.") from error
    except Exception as error:
        if failure := _FAILED_PARQUET.search(str(error)):
            raise SwaymapError(f"Cannot write {path}: {failure[1].strip()}.") from error
        raise


def remove_half_written(path: Path) -> None:
    """Delete the scratch files that `replacing` left for `path` in a process that was killed."""
    target = path.resolve()
    for scratch in target.parent.glob(f".{'[0-9a-f]' * 8}.{glob.escape(target.name)}"):
        scratch.unlink(missing_ok=True)


def refuse_overwriting(output: Path, *inputs: Path | None) -> None:
    """Refuse an output that is one of the files being read."""
    if output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise SwaymapError(f"{output} is one of the inputs. Name another file to write.")
