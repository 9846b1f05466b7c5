"""Time and peak memory of `swaymap convert` on generated OpenAlex works and Reddit comments.

python -m benchmarks.readers [RECORDS...]
"""

import gzip
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np

from benchmarks.timing import run_swaymap

SIZES = (100_000, 1_000_000)
_WORDS = np.array([f"{'abcdefghij'[: 2 + number % 7]}{number}" for number in range(30_000)], dtype=object)
_OPENALEX = "https://openalex.org/"


def _words(rng: np.random.Generator, count: int) -> list[str]:
    return _WORDS[(len(_WORDS) ** rng.random(count)).astype(int) - 1].tolist()  # Zipf's law


def openalex_works(count: int) -> Iterator[dict]:
    """About 8 kB each: 4 authors, 150 words in 3 abstracts of 4, and 20 references, half of them inside the file."""
    rng = np.random.default_rng(0)
    topics = [{"id": f"{_OPENALEX}T{n}", "display_name": f"Topic {n}", "level": 2, "score": 0.5} for n in range(45)]
    for number in range(count):
        index: dict[str, list[int]] = {}
        for position, word in enumerate(_words(rng, 150 if number % 4 else 0)):
            index.setdefault(word, []).append(position)
        cited = np.concatenate([rng.integers(0, number + 1, 10), rng.integers(count, 9 * count, 10)]) + 10**9
        yield {
            "id": f"{_OPENALEX}W{10**9 + number}",
            "doi": f"https://doi.org/10.5555/work.{number}",
            "title": " ".join(_words(rng, 10)),
            "publication_date": f"{1990 + 35 * number // count}-06-01",
            "type": "article",
            "primary_location": {"source": {"display_name": f"Journal of Subject {number % 500}"}},
            "biblio": {"volume": str(number % 90), "first_page": str(number % 997)},
            "authorships": [
                {
                    "author": {
                        "id": f"{_OPENALEX}A{5 * 10**9 + n}" if n % 20 else None,
                        "display_name": f"Author No{n}",
                    },
                    "institutions": [
                        {"id": f"{_OPENALEX}I{n % 999}", "display_name": f"University of Place {n % 999}"}
                    ],
                    "raw_affiliation_strings": [f"Department {n % 50}, University of Place {n % 999}"],
                }
                for n in rng.integers(0, count, 4).tolist()
            ],
            "referenced_works": [f"{_OPENALEX}W{n}" for n in cited.tolist()],
            "abstract_inverted_index": index or None,
            "concepts": topics,
        }


def reddit_comments(count: int) -> Iterator[dict]:
    """About 1.5 kB each: 35 words, a quotation in one of 10, and the many fields that are not read."""
    rng = np.random.default_rng(0)
    unread = {f"field_that_is_not_read_{number}": None for number in range(35)}
    for number in range(count):
        quotation = "" if number % 10 else f"&gt; {' '.join(_words(rng, 10))}\n\n"
        yield {
            "id": f"{number:07x}",
            "author": f"user_{rng.integers(count // 5)}",
            "body": quotation + " ".join(_words(rng, 35)),
            "created_utc": 1_700_000_000 + number,
            "parent_id": f"t1_{rng.integers(number):07x}" if number % 3 else f"t3_{number // 30:06x}",
            "link_id": f"t3_{number // 30:06x}",
            "subreddit": f"forum{number % 200}",
            "permalink": f"/r/forum{number % 200}/comments/{number // 30:06x}/thread/{number:07x}/",
            **unread,
        }


def write(records: Iterator[dict], path: Path) -> None:
    with gzip.open(path, "wb", compresslevel=1) as file:
        for record in records:
            file.write(msgspec.json.encode(record) + b"\n")


def speed(corpora: Path | None = None, sizes: tuple[int, ...] = SIZES) -> None:
    """The inputs are generated, so `corpora` is not needed."""
    for name, generate in (("OpenAlex works", openalex_works), ("Reddit comments", reddit_comments)):
        for size in sizes:
            with tempfile.TemporaryDirectory() as folder:
                write(generate(size), path := Path(folder, "records.jsonl.gz"))
                cost = run_swaymap("convert", path, "-o", Path(folder, "tables"))
                print(f"convert {size:>9,} {name:<16} {cost}", flush=True)


if __name__ == "__main__":
    speed(sizes=tuple(map(int, sys.argv[1:])) or SIZES)
