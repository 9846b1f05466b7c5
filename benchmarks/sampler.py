"""The sampler beside tomotopy and gensim on the same tokens, and what its shortcuts cost."""

import time
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np

import swaymap
from benchmarks.lda import HeldOut, OurLda, TomotopyLda, corpus_tokens, split_documents, split_tokens
from benchmarks.timing import THREADS, seconds
from swaymap.influence.topics import coherence
from swaymap.network.build import build_network
from swaymap.sampler.chain import Shortcuts

SWEEPS, STEP = 200, 20
NO_SHORTCUTS = Shortcuts(refresh_every=1, least_rounds=256)
GENSIM_DOCUMENTS, GENSIM_PASSES = 2000, 2


def speed(corpora: Path) -> None:
    tokens(corpora)
    author_topics(corpora)


def quality(corpora: Path) -> None:
    npmi(corpora)
    shortcuts(corpora)


def tokens(corpora: Path, names: Sequence[str] = ("hepth", "r-devel"), topic_counts: Sequence[int] = (50,)) -> None:
    """Plain LDA on both samplers: tokens per second, and the time to tomotopy's last held-out perplexity."""
    for name, topics in product(names, topic_counts):
        network = swaymap.read(corpora / name)
        everything, size = corpus_tokens(network)
        training, held_out = split_tokens(everything)
        OurLda(held_out.shown, size, topics, THREADS).train(1)  # compiles
        their_times, theirs = _learning_curve(TomotopyLda(training, size, topics, THREADS), held_out)
        our_times, ours = _learning_curve(OurLda(training, size, topics, THREADS), held_out, goal=theirs[-1])
        last = len(theirs) - 1
        their_rate, our_rate = (len(training.words) * SWEEPS / times[last] / 1e6 for times in (their_times, our_times))
        unlinked = sampling_rate(build_network(documents=network.documents), topics, THREADS) / 1e6
        goal = max(theirs[-1], ours.min())
        their_step, our_step = np.argmax(theirs <= goal), np.argmax(ours <= goal)
        print(
            f"{name}, {len(training.words):,} tokens, {topics} topics, {THREADS} threads\n"
            f"  million tokens/s: tomotopy {their_rate:.1f}; swaymap as plain LDA {our_rate:.1f} "
            f"({our_rate / their_rate:.1f}x); "
            f"default model without links {unlinked:.1f} ({unlinked / their_rate:.1f}x)\n"
            f"  held-out perplexity after {SWEEPS} sweeps: tomotopy {theirs[last]:.1f}; swaymap {ours[last]:.1f}\n"
            f"  to reach {goal:.1f}: tomotopy {their_times[their_step]:.1f} s ({STEP * (their_step + 1)} sweeps); "
            f"swaymap {our_times[our_step]:.1f} s ({STEP * (our_step + 1)} sweeps), "
            f"{our_times[our_step] / their_times[their_step]:.2f} of the time"
        )


def _learning_curve(lda: OurLda | TomotopyLda, held_out: HeldOut, goal: float = np.inf) -> tuple[np.ndarray, ...]:
    """Sampling time and perplexity after each step. A chain short of the `goal` gets up to three times the sweeps."""
    times, perplexities = [], []
    while len(times) * STEP < SWEEPS or (min(perplexities) > goal and len(times) * STEP < 3 * SWEEPS):
        times.append(seconds(lda.train, STEP))
        perplexities.append(held_out.perplexity(lda.topic_words()))
    return np.cumsum(times), np.array(perplexities)


def sampling_rate(network: swaymap.Network, topics: int, threads: int, sweeps: int = SWEEPS) -> float:
    """Tokens per second of an ordinary fit's sweeps, with all that happens between them."""
    steps = []

    def clock(label: str, done: int, _total: int) -> None:
        if label == "Sampling":
            steps.append((done, time.perf_counter()))

    model = swaymap.fit(network, topics=topics, sweeps=sweeps, threads=threads, progress=clock)
    (first, start), (last, end) = steps[1], steps[-1]  # the first step loads the kernels
    return float(model.document_words.sum(dtype=np.float64)) * (last - first) / (end - start)


def author_topics(corpora: Path, names: Sequence[str] = ("hepth",), topic_counts: Sequence[int] = (50,)) -> None:
    """gensim's author-topic model on a sample of the documents. Its pass is variational, and does more than a sweep."""
    from gensim.models import AuthorTopicModel

    for name, topics in product(names, topic_counts):
        network = swaymap.read(corpora / name)
        counts = swaymap.fit(network, topics=topics, sweeps=1).document_words
        usable = np.flatnonzero((np.diff(counts.indptr) > 0) & (np.diff(network.authorship.indptr) > 0))
        rows = np.random.default_rng(0).permutation(usable)[:GENSIM_DOCUMENTS]
        counts, works = counts[rows], defaultdict(list)
        for document, author in zip(*network.authorship[rows].nonzero(), strict=True):
            works[str(author)].append(int(document))
        words, uses = (np.split(part.astype(int), counts.indptr[1:-1]) for part in (counts.indices, counts.data))
        bags = [list(zip(each.tolist(), used.tolist(), strict=True)) for each, used in zip(words, uses, strict=True)]
        spellings = {word: str(word) for word in range(counts.shape[1])}
        model = AuthorTopicModel(
            num_topics=topics, id2word=spellings, passes=GENSIM_PASSES, eval_every=0, random_state=0
        )
        theirs = counts.sum() * GENSIM_PASSES / seconds(model.update, bags, dict(works))
        ours = sampling_rate(network, topics, 1, sweeps=40)
        print(
            f"{name}, {topics} topics, one thread, million tokens/s: AuthorTopicModel {theirs / 1e6:.3f} "
            f"({GENSIM_PASSES} passes over {len(rows):,} documents); default model with links {ours / 1e6:.1f}"
        )


def npmi(
    corpora: Path, names: Sequence[str] = ("vispubdata", "hepth", "r-devel"), topic_counts: Sequence[int] = (50,)
) -> None:
    """The coherence of each topic's ten commonest words."""
    for name, topics in product(names, topic_counts):
        network = swaymap.read(corpora / name)
        model = swaymap.fit(network, topics=topics, sweeps=SWEEPS, threads=THREADS)
        peer = TomotopyLda(*corpus_tokens(network), topics, THREADS)
        peer.train(SWEEPS)
        ours, theirs = (
            coherence(model.document_words, np.argsort(-counts, axis=1)[:, :10]).mean()
            for counts in (model.topic_words, peer.topic_words())
        )
        print(f"{name}, {topics} topics, {SWEEPS} sweeps, mean NPMI: swaymap {ours:.3f}; tomotopy {theirs:.3f}")


def shortcuts(
    corpora: Path, names: Sequence[str] = ("vispubdata", "hepth"), topic_counts: Sequence[int] = (50,)
) -> None:
    """Counts that are a little stale against counts that are nearly fresh, two seeds each."""
    for name, topics in product(names, topic_counts):
        network = swaymap.read(corpora / name)
        training, unseen = split_documents(network.documents)
        network = build_network(**network.tables() | {"documents": training})
        perplexity, strength = {}, {}
        for (label, taken), seed in product({"default": Shortcuts(), "fresh": NO_SHORTCUTS}.items(), (0, 1)):
            model = swaymap.fit(network, topics=topics, sweeps=SWEEPS, seed=seed, threads=1, shortcuts=taken)
            perplexity[label, seed] = HeldOut.of(model.vocabulary.encode(unseen)).perplexity(model.topic_words)
            strength[label, seed] = model.ties["strength"].to_numpy()
        default, fresh = (np.mean([perplexity[label, seed] for seed in (0, 1)]) for label in ("default", "fresh"))
        print(
            f"{name}, {topics} topics: held-out perplexity {default:.1f} with shortcuts and {fresh:.1f} without "
            f"({default / fresh - 1:+.2%})"
        )
        for change, other in (("no shortcuts", ("fresh", 0)), ("another seed", ("default", 1)), ("both", ("fresh", 1))):
            pair = strength["default", 0], strength[other]
            moved, correlation = np.abs(np.subtract(*pair)).mean(), np.corrcoef(pair)[0, 1]
            print(f"  {change}: strengths move by {moved:.5f}, r = {correlation:.3f}")
