"""The tagger's accuracy, part by part, and the speed of text, concept trees and tagging."""

import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

import swaymap
from benchmarks.timing import seconds
from swaymap.entities.spans import count_matches, resampled_f1
from swaymap.text.tokenize import tokenize

VARIANTS: dict[str, dict] = {
    "default, with the tree": {},
    "no knowledge": {"knowledge": None},
    "no topics": {"topics": 0},
    "no social context": {"social": None},
    "none of the three": {"knowledge": None, "topics": 0, "social": None},
}


def quality(corpora: Path, split: str = "test") -> None:
    """Exact-span F1 with each part left out. Intervals are 90%, from a paired bootstrap over documents."""
    warnings.simplefilter("ignore", UserWarning)
    for name in ("btc", "friends"):
        network = swaymap.read(corpora / name)
        scored = network.documents["split"] == split
        truth, full = network.documents["tags"].filter(scored), None
        print(f"\n{name}, {split} split: F1, and its difference from the default")
        for variant, options in VARIANTS.items():
            tagger = swaymap.train_tagger(network, **{"knowledge": corpora / name / "knowledge.tsv", **options})
            matches = count_matches(truth, tagger.tag(network)["tags"].filter(scored))
            f1 = 200 * matches["right"].sum() / (matches["true"].sum() + matches["found"].sum())
            samples = 100 * resampled_f1(matches, len(truth))
            full = full or (f1, samples)
            print(f"  {variant:24}{f1:5.1f} {_interval(samples):16}{f1 - full[0]:+5.1f} {_interval(samples - full[1])}")


def speed(corpora: Path) -> None:
    warnings.simplefilter("ignore", UserWarning)
    network = swaymap.read(corpora / "hepth")
    print(f"Tokenising hepth: {_fastest(lambda: tokenize(network.documents)):.2f} s")
    tree = swaymap.read_knowledge(corpus_tree(network))
    plain, with_tree = (
        _fastest(lambda k=k: swaymap.fit(network, topics=50, sweeps=200, knowledge=k)) for k in (None, tree)
    )
    print(
        f"Fitting hepth: {plain:.1f} s; with {len(tree.terms):,} terms {with_tree:.1f} s, {with_tree / plain:.2f} times"
    )

    tweets = swaymap.read(corpora / "btc")
    tagger = swaymap.train_tagger(tweets, knowledge=corpora / "btc" / "knowledge.tsv")
    for label, texts in (
        ("btc's tokens", tweets),
        ("congress-2020's raw text", swaymap.read(corpora / "congress-2020")),
    ):
        tokens = tagger.tag(texts)["tokens"].list.len().sum()
        print(f"Tagging {label}: {tokens / _fastest(lambda texts=texts: tagger.tag(texts), 1):,.0f} tokens/s")


def corpus_tree(network: swaymap.Network, terms: int = 20_000) -> pl.DataFrame:
    """A hard case: the corpus's own words and word pairs, dealt at random into a tree of three levels, 5% twice."""
    generator = np.random.default_rng(0)
    vocabulary, tokens = tokenize(network.documents, phrases=False)
    words = vocabulary.words.head(terms * 6 // 10)
    firsts = generator.integers(0, len(tokens.words) - 1, terms)
    pairs = vocabulary.words.gather(tokens.words[firsts]) + " " + vocabulary.words.gather(tokens.words[firsts + 1])
    distinct = pl.concat([words, pairs]).unique(maintain_order=True).head(terms * 95 // 100)
    chosen = pl.concat([distinct, distinct.sample(terms - len(distinct), seed=0, with_replacement=True)])
    paths = [f"a{leaf // 100}/b{leaf // 10}/c{leaf}" for leaf in generator.integers(0, 2000, len(chosen))]
    return pl.DataFrame({"concept": paths, "term": chosen})


def _interval(samples: np.ndarray) -> str:
    low, high = np.quantile(samples, [0.05, 0.95])
    return f"({low:.1f} to {high:.1f})"


def _fastest(work: Callable[[], object], repeats: int = 2) -> float:
    """The best run, since the first may compile."""
    return min(seconds(work) for _ in range(repeats))
