"""Input files as streams of bytes or text, whether plain, compressed or inside a zip archive."""

import glob
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import IO, Any

from swaymap.errors import SwaymapError
from swaymap.files import PathLike
from swaymap.readers import limits

_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_CODECS = {
    b"\x1f\x8b": "isal.igzip",
    b"BZh": "bz2",
    b"\xfd7zXZ": "lzma",
    b"\x28\xb5\x2f\xfd": _ZSTD,
    b"\x50\x2a\x4d\x18": _ZSTD,
}
_ZIP = b"PK\x03\x04"
_SAMPLE_BYTES = 4 * limits.MEGABYTE


@dataclass(frozen=True)
class Source:
    """One file, or one `member` of a zip archive. It can be opened any number of times."""

    path: Path
    member: str | None = None

    def __str__(self) -> str:
        return f"{self.path}/{self.member}" if self.member else str(self.path)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.member or self.path.name).name.split(".")[0].casefold()

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        """The unpacked bytes."""
        try:
            with ExitStack() as stack:
                stream: Any = stack.enter_context(self.path.open("rb", buffering=limits.MEGABYTE))
                position = stream.tell
                if self.member:
                    archive = stack.enter_context(_zip(stream, self))
                    stream = self._unpacked(partial(archive.open, self.member), position, stack)
                start = stream.peek(8)[:8]
                if codec := next((name for magic, name in _CODECS.items() if start.startswith(magic)), None):
                    stream = self._unpacked(partial(_decompress, codec, stream), position, stack)
                yield stream
        except OSError as error:
            raise SwaymapError(f"Cannot read {self}: {error.strerror or error}.") from error

    def _unpacked(self, start: Callable[[], IO[bytes]], position: Callable[[], int], stack: ExitStack) -> IO[bytes]:
        return stack.enter_context(io.BufferedReader(_Unpacking(self, start, position), limits.MEGABYTE))

    @contextmanager
    def text(self, newline: str | None = None) -> Iterator[IO[str]]:
        with self.binary() as stream:
            try:
                yield io.TextIOWrapper(stream, self.encoding, newline=newline)
            except UnicodeError as error:
                expected = f"{self.encoding} throughout" if self.encoding else "plain text"
                raise SwaymapError(f"{self} is not {expected}. Save it again as UTF-8 text.") from error

    def lines(self, newline: str | None = None) -> Iterator[str]:
        with self.text(newline) as stream:
            yield from self._bounded_lines(stream)

    @property
    def byte_encoding(self) -> str:
        """The encoding of `byte_lines`, which always extends ASCII."""
        return "utf-8" if not self.encoding or self.encoding.lower().startswith("utf") else self.encoding

    def byte_lines(self) -> Iterator[bytes]:
        """Lines left undecoded, for a decoder of bytes or for records that each state their own encoding."""
        if self.encoding != self.byte_encoding or b"\n" not in self.head(limits.MEGABYTE):  # or old Mac line ends
            yield from (line.encode() for line in self.lines())
            return
        with self.binary() as stream:
            yield from self._bounded_lines(stream)

    def _bounded_lines(self, stream: IO[Any]) -> Iterator[Any]:
        for number, line in enumerate(iter(partial(stream.readline, limits.RECORD_BYTES), stream.read(0)), 1):
            if len(line) == limits.RECORD_BYTES:
                raise self.error(number, limits.too_large("the line"))
            yield line

    def head(self, size: int) -> bytes:
        with self.binary() as stream:
            return stream.read(size)

    def is_plain(self, start: bytes) -> bool:
        """Whether the file begins with `start` as it lies on the disk, with nothing to unpack."""
        with self.binary() as stream:
            return not self.member and stream.seekable() and stream.read(len(start)) == start

    @cached_property
    def encoding(self) -> str | None:
        """None for bytes that are not text."""
        import chardet

        era, sample = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC, self.head(_SAMPLE_BYTES)
        found = chardet.detect(sample, encoding_era=era, max_bytes=_SAMPLE_BYTES, prefer_superset=True)["encoding"]
        return "utf-8" if sample.isascii() and b"\0" not in sample else found

    def opening(self, size: int = 2**16) -> str:
        """The first characters, by which a format is recognised."""
        return self.head(size).decode(self.encoding or "ascii", "replace")

    def whole(self) -> Path | bytes:
        """The file for a library that must seek in it: its path, or its unpacked bytes."""
        with self.binary() as stream:
            if stream.seekable():
                return self.path
            content = io.BytesIO()
            while content.write(stream.read(limits.MEGABYTE)):
                if content.tell() > limits.IN_MEMORY_BYTES:
                    raise SwaymapError(f"{self} is too large to unpack in memory. Unpack it first.")
        return content.getvalue()

    def check_start(self) -> None:
        """Unpack the start of a small file at full speed, to refuse an endless one before it is parsed."""
        with self.binary() as stream:
            if not stream.seekable() and self.path.stat().st_size < _SAMPLE_BYTES:
                for _ in range(2 * limits.FREE_EXPANSION_BYTES // _SAMPLE_BYTES):
                    stream.read(_SAMPLE_BYTES)

    def check_expansion(self, unpacked: int, whole: Path | bytes) -> None:
        packed = whole.stat().st_size if isinstance(whole, Path) else len(whole)
        if unpacked > max(limits.FREE_EXPANSION_BYTES, limits.EXPANSION * packed):
            raise _expands_too_much(self)

    def error(self, line: int, cause: str) -> SwaymapError:
        return SwaymapError(f"{self}, line {line:,}: {cause}.")


class _Unpacking(io.RawIOBase):
    """Passes on unpacked bytes, and stops at damage or at an expansion that no real data has."""

    def __init__(self, source: Source, start: Callable[[], IO[bytes]], position: Callable[[], int]) -> None:
        self.source, self.start, self.position = source, start, position
        self.stream: Any = None
        self.unpacked = 0
        self.origin = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            if self.stream is None:
                self.stream = self.start()
                self.origin = self.position()
            count = self.stream.readinto(buffer)
        except SwaymapError:
            raise
        except Exception as error:  # each codec has errors of its own
            raise SwaymapError(f"Cannot unpack {self.source}, which is damaged or cut short: {error}.") from error
        self.unpacked += count
        if self.unpacked > max(limits.FREE_EXPANSION_BYTES, limits.EXPANSION * (self.position() - self.origin)):
            raise _expands_too_much(self.source)
        return count


def _expands_too_much(source: Source) -> SwaymapError:
    return SwaymapError(
        f"{source} unpacks to over {limits.EXPANSION} times its size. If that is right, unpack it first."
    )


def _decompress(codec: str, stream: IO[bytes]) -> IO[bytes]:
    module = import_module(codec)
    if codec == _ZSTD:  # Reddit dumps are packed with a 2 GiB window
        return module.open(stream, options={module.DecompressionParameter.window_log_max: 31})
    return module.open(stream)


def _zip(file: Any, source: Source) -> Any:
    import zipfile

    try:
        return zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
        raise SwaymapError(f"Cannot unpack {source}, which is damaged or cut short: {error}.") from error


def zip_members(source: Source) -> list[str]:
    """The files in a zip archive, which may be a workbook. Empty for anything else."""
    if source.head(4) != _ZIP:
        return []
    whole = source.whole()
    with _zip(whole if isinstance(whole, Path) else io.BytesIO(whole), source) as archive:
        members = [member for member in archive.infolist() if member.filename and not member.is_dir()]
    source.check_expansion(sum(member.file_size for member in members), whole)
    return sorted(member.filename for member in members)


def is_workbook(source: Source) -> bool:
    old_excel = source.head(4) == b"\xd0\xcf\x11\xe0"
    return old_excel or not {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}.isdisjoint(zip_members(source))


def find_paths(name: PathLike) -> list[Path]:
    """The path, or the matches of a pattern such as `savedrecs*.txt`, which Python and Windows do not expand."""
    path = Path(name).expanduser()
    try:
        paths = [path] if path.exists() else sorted(map(Path, glob.glob(str(path))))  # noqa: PTH207
    except OSError as error:
        raise SwaymapError(f"Cannot read {name}: {error.strerror}.") from error
    if not paths or not str(name):
        raise SwaymapError(f"Cannot read {name}: there is no such file or folder.")
    if odd := [path for path in paths if not (path.is_file() or path.is_dir())]:
        raise SwaymapError(f"Cannot read {odd[0]}: it is a pipe or device. Save the data to a file first.")
    return paths


def contents(path: Path) -> dict[PurePosixPath, Source] | None:
    """The visible files of a folder or zip archive, by their place in it. None for any other file."""
    if path.is_dir():
        found = {file.relative_to(path).as_posix(): Source(file) for file in sorted(path.rglob("*")) if file.is_file()}
    elif (members := zip_members(Source(path))) and not is_workbook(Source(path)):
        found = {member: Source(path, member) for member in members}
    else:
        return None
    hidden = (".", "~$", "__MACOSX")
    places = {PurePosixPath(name): source for name, source in found.items()}
    return {place: source for place, source in places.items() if not any(p.startswith(hidden) for p in place.parts)}
