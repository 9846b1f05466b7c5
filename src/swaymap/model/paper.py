"""Setting up the paper's chain, which deals in users and not documents, and reading its estimates."""

from collections.abc import Callable

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.model.corpus import Corpus
from swaymap.model.findings import Findings, kept_topics, main_topics, tie_table
from swaymap.model.options import Options
from swaymap.model.priors import lead_authors
from swaymap.model.texts import Texts
from swaymap.network.outputs import tie_sources
from swaymap.sampler.chain import Estimates
from swaymap.sampler.paper import PaperChain, Pieces
from swaymap.sampler.rows import scaled_to
from swaymap.sampler.words import PlainWords
from swaymap.text.vocabulary import Tokens

MAX_AUTHORS = 16  # of one document, as writers and as candidates
ACT_TOKENS = 32  # an act carries a sample of its item's words, so that a long item does not swamp the rest


class PaperFit:
    def __init__(
        self, corpus: Corpus, texts: Texts, word_model: Callable[[Texts], PlainWords], options: Options
    ) -> None:
        self.corpus, users = corpus, len(corpus.network.users)
        sources = tie_sources(lead_authors(corpus.network.authorship, MAX_AUTHORS), corpus.ties).tocoo()
        self.ties = corpus.ties[sources.row].with_columns(user=pl.Series(sources.col).cast(pl.Int32))
        self.pieces = _list_pieces(corpus, self.ties, texts.lengths())
        dealt = Texts(texts.vocabulary, _deal_tokens(self.pieces, texts.tokens, options.seed))
        candidates = self.ties.select("output", "user").unique(maintain_order=True)
        writing = self.pieces.with_row_index("piece").filter(pl.col("profile") < users)
        self.slots = writing.join(candidates, "output", maintain_order="left_right")
        keys = self.slots["profile"].to_numpy().astype(np.int64) * users + self.slots["user"].to_numpy()
        pairs, slot_pair = np.unique(keys, return_inverse=True)
        slot_starts = np.searchsorted(self.slots["piece"].to_numpy(), np.arange(len(self.pieces) + 1))
        profile = self.pieces["profile"].to_numpy(writable=True)
        pieces = Pieces(profile, slot_starts, slot_pair, users + pairs % max(users, 1), users)

        settings = options.topical_choice, options.threads, options.seed, options.shortcuts
        self.chain = PaperChain(dealt.tokens, word_model(dealt), pieces, *settings)

    def findings(self, estimates: Estimates, topics: int) -> Findings:
        corpus = self.corpus
        of_item = _sum_by(self.pieces["item"].to_numpy(), len(corpus.original))
        document_topics = main_topics(of_item @ estimates.document_topics + np.float32(1e-6), topics)[corpus.original]

        # A candidate's credit is shared equally by the ties that name them.
        slots = self.slots.select("output", "user", "length").with_row_index("slot")
        ties = self.ties.select("output", "user", rivals=pl.len().over("output", "user")).with_row_index("tie")
        joined = ties.join(slots, ["output", "user"], maintain_order="left_right")
        parts = (1 / (joined["rivals"] * joined["length"].clip(1))).to_numpy()
        of_tie = sp.csr_array((parts, (joined["tie"].to_numpy(), joined["slot"].to_numpy())), (len(ties), len(slots)))
        by_topic = scaled_to(kept_topics(estimates.kept_topics, estimates.kept_parts, topics), estimates.strength)
        strength, error = of_tie @ estimates.strength, np.sqrt((of_tie * of_tie) @ estimates.error**2)
        tie_topics = scaled_to(sp.csr_array(of_tie @ by_topic), strength)
        return Findings(estimates.word_topics, document_topics, tie_table(self.ties, strength, error), tie_topics)


def _list_pieces(corpus: Corpus, ties: pl.DataFrame, lengths: np.ndarray) -> pl.DataFrame:
    """One row for each author of each output in each of its roles: linked to (θ), and linking or neither (ψ)."""
    outputs, users = corpus.outputs, len(corpus.network.users)
    item = corpus.original[outputs.document]
    length = np.where(outputs.is_act, np.minimum(lengths[item], ACT_TOKENS), lengths[item])
    authors = lead_authors(outputs.users, MAX_AUTHORS)
    counts = np.diff(authors.indptr)
    output, user = np.repeat(np.arange(len(counts)), counts), authors.indices
    place = np.arange(len(output)) - authors.indptr[output]

    named = corpus.ties.filter(pl.col("earlier") < 0)["user"].to_numpy()
    is_source = np.isin(output, ties["earlier"].to_numpy()) | np.isin(user, named)
    is_writer = np.isin(output, ties["output"].to_numpy()) | ~is_source
    authorless = np.flatnonzero(counts == 0)
    roles = [
        (output[is_writer], user[is_writer], place[is_writer]),
        (output[is_source], users + user[is_source], place[is_source]),
        (authorless, 2 * users + np.arange(len(authorless)), 0 * authorless),
    ]
    output, profile, place = (np.concatenate(column) for column in zip(*roles, strict=True))
    shares = np.maximum(counts[output], 1)
    pieces = pl.DataFrame(
        {
            "output": output.astype(np.int32),
            "profile": profile.astype(np.int64),
            "item": item[output],
            "length": length[output],
            "begin": length[output] * place // shares,
            "end": length[output] * (place + 1) // shares,
        }
    )
    return pieces.sort("profile", maintain_order=True)


def _deal_tokens(pieces: pl.DataFrame, tokens: Tokens, seed: int) -> Tokens:
    """Shuffle each document and give each piece its run. The paper's equations take a word's author as given."""
    lengths = np.diff(tokens.starts)
    order = np.argsort(np.repeat(np.arange(len(lengths)), lengths) + np.random.default_rng(seed).random(lengths.sum()))
    begin, end, item = (pieces[name].to_numpy() for name in ("begin", "end", "item"))
    starts = np.concatenate([[0], np.cumsum(end - begin)])
    places = np.arange(starts[-1]) + np.repeat(tokens.starts[item] + begin - starts[:-1], end - begin)
    return Tokens(tokens.words[order[places]], starts)


def _sum_by(groups: np.ndarray, count: int) -> sp.csr_array:
    return sp.csr_array((np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))), (count, len(groups)))
