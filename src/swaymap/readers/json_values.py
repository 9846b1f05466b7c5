"""The records of a JSON file, one at a time: JSON Lines, arrays of any length, or values one after another."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from swaymap.readers import limits
from swaymap.readers.sources import Source

_LENIENT = json.JSONDecoder(parse_constant=lambda _: None, strict=False)  # Python writes NaN, which is not JSON
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
# Text cut in the middle of an emoji leaves half of a surrogate pair, which UTF-8 cannot hold.
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_TOO_DEEP = f"the JSON nests deeper than the limit of {limits.NESTING} levels"


def is_json(opening: str) -> bool:
    return bool(re.match(r'[\s\[]*\{\s*["}]|\s*\[[\s\[]*(\]\s*)?$|\s*\[\s*(null|\[\s*\[)', opening))


def json_values(source: Source, shape: Any = Any) -> Iterator[tuple[int, Any]]:
    """Each value with the line that it starts on. A `shape` lets JSON Lines skip the fields that it does not name."""
    try:
        yield from _by_line(source, shape) if _has_a_value_per_line(source) else _by_value(source)
    except RecursionError as error:
        raise source.error(1, f"from here on, {_TOO_DEEP}") from error


def _has_a_value_per_line(source: Source) -> bool:
    first, newline, _ = source.head(limits.MEGABYTE).partition(b"\n")
    try:
        return source.encoding == "utf-8" and bool(newline) and isinstance(msgspec.json.decode(first), dict)
    except ValueError:
        return False


def _by_line(source: Source, shape: Any) -> Iterator[tuple[int, Any]]:
    decode = msgspec.json.Decoder(shape).decode
    for number, line in enumerate(source.byte_lines(), 1):
        if line.isspace():
            continue
        try:
            value = decode(line)
        except (ValueError, RecursionError):
            value = _decode_leniently(source, number, line)
        yield number, value


def _decode_leniently(source: Source, number: int, line: bytes) -> Any:
    try:
        return _cleaned(_LENIENT.decode(line.decode("utf-8-sig")))
    except RecursionError as error:
        raise source.error(number, _TOO_DEEP) from error
    except ValueError as error:
        raise source.error(number, _not_json(error)) from error


def _by_value(source: Source) -> Iterator[tuple[int, Any]]:
    """Decode from a window of the text that grows until it holds a whole value. Outer arrays are stepped into."""
    window, at, line, depth = "", 0, 1, 0
    with source.text() as stream:
        while True:
            start = _BETWEEN_VALUES.match(window, at).end()  # type: ignore[union-attr]
            line, at = line + window.count("\n", at, start), start
            if window.startswith(("[", "]"), at):
                depth += 1 if window[at] == "[" else -1
                if not 0 <= depth <= limits.NESTING:
                    raise source.error(line, _TOO_DEEP if depth > 0 else "a ] closes nothing")
                at += 1
                continue
            try:
                value, end = _LENIENT.raw_decode(window, at)
            except RecursionError as error:
                raise source.error(line, _TOO_DEEP) from error
            except ValueError as error:
                if len(window) - at >= limits.RECORD_BYTES:
                    raise source.error(line, limits.too_large("the JSON value")) from error
                more = stream.read(max(len(window) - at, limits.MEGABYTE)) if _may_be_cut(error, window) else ""
                if more:
                    window, at = window[at:] + more, 0
                    continue
                if at == len(window) and not depth:
                    return
                raise source.error(
                    line + window.count("\n", at, getattr(error, "pos", at)), _not_json(error)
                ) from error
            yield line, _cleaned(value) if re.search(r"\\u[dD][89a-fA-F]", window[at:end]) else value
            line, at = line + window.count("\n", at, end), end


def _may_be_cut(error: ValueError, window: str) -> bool:
    """Whether more text could mend the error, so that a real one is reported without reading on."""
    return isinstance(error, json.JSONDecodeError) and ("Unterminated" in error.msg or error.pos > len(window) - 16)


def _not_json(error: ValueError) -> str:
    return f"this is not valid JSON, or the file is cut short ({getattr(error, 'msg', error)})"


def _cleaned(value: Any) -> Any:
    if isinstance(value, str):
        return _SURROGATE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {_cleaned(key): _cleaned(item) for key, item in value.items()}
    return [_cleaned(item) for item in value] if isinstance(value, list) else value
