"""Setting up the default model's chain for a corpus, and reading its estimates."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from swaymap.model.acts import act_strengths
from swaymap.model.corpus import Corpus
from swaymap.model.findings import Findings, kept_topics, main_topics, tie_table
from swaymap.model.options import Options
from swaymap.model.priors import tie_priors
from swaymap.model.texts import Texts
from swaymap.model.triangles import credit_originals
from swaymap.network.outputs import tie_sources
from swaymap.sampler.acts import act_errors
from swaymap.sampler.chain import Estimates
from swaymap.sampler.randomness import stream_key
from swaymap.sampler.rows import scaled_to
from swaymap.sampler.shard import ShardTies
from swaymap.sampler.sway import SwayChain
from swaymap.sampler.team import Team
from swaymap.sampler.words import PlainWords


class SwayFit:
    def __init__(self, corpus: Corpus, texts: Texts, words: PlainWords, options: Options) -> None:
        self.corpus, self.ties = corpus, corpus.ties.filter(~corpus.is_act_tie)
        ties = self.ties
        target, user = ties["target"].to_numpy(), ties["user"].to_numpy()
        documents = len(corpus.original)
        sources, rows = np.unique(np.where(target >= 0, corpus.original[target], documents + user), return_inverse=True)
        cited, mentioned = sources[sources < documents], sources[sources >= documents] - documents
        titles = corpus.network.documents["title"].gather(cited).fill_null("")
        self.starts = np.searchsorted(ties["output"].to_numpy(), np.arange(documents + 1))
        no_words = sp.csr_array((len(sources), len(texts.vocabulary)), dtype=np.float32)
        shard_ties, key = ShardTies(self.starts, rows.astype(np.uint32), cited, no_words), stream_key(options.seed)
        writers = corpus.writers
        (shard, has_words), priors = Team(options.threads).together(
            lambda: texts.shard(writers, shard_ties, titles, words, key, options.threads),
            lambda: tie_priors(corpus, ties, self.starts),
        )
        priors = priors._replace(can_repeat=has_words[rows])
        neighbours = options.social * _neighbours(corpus) if options.social else None
        self.chain = SwayChain(shard, words, priors, mentioned, neighbours, options.seed, options.shortcuts)

    def findings(self, estimates: Estimates, topics: int) -> Findings:
        corpus = self.corpus
        document_topics = main_topics(estimates.document_topics, topics)[corpus.original]
        strength = credit_originals(self.starts, self.ties["target"].to_numpy(), estimates.strength)
        # Moved credit is no new evidence, so each tie keeps its relative error.
        ties = tie_table(self.ties, strength, estimates.error * strength / np.maximum(estimates.strength, 1e-12))
        tie_topics = kept_topics(estimates.kept_topics, estimates.kept_parts, topics)
        if corpus.is_act_tie.any():
            acts = corpus.ties.filter(corpus.is_act_tie)
            strength = act_strengths(corpus, acts, document_topics)
            ties = pl.concat([ties, tie_table(acts, strength, act_errors(strength))])
            items = corpus.outputs.document[acts["output"].to_numpy()]
            order = np.argsort(ties["output"].to_numpy(), kind="stable")
            ties, tie_topics = ties[order], sp.vstack([tie_topics, document_topics[items]], "csr")[order]
        return Findings(
            estimates.word_topics, document_topics, ties, scaled_to(tie_topics, ties["strength"].to_numpy())
        )


def _neighbours(corpus: Corpus) -> sp.csr_array:
    """Users by users: the mean over those whom each follows, cites, answers or mentions."""
    network, ties = corpus.network, corpus.ties
    tied = corpus.outputs.users[ties["output"].to_numpy()].T @ tie_sources(network.authorship, ties)
    ends = network.user_rows(network.follows["user"]), network.user_rows(network.follows["friend"])
    pairs = sp.coo_array(tied + sp.csr_array((np.ones(len(ends[0]), np.float32), ends), tied.shape))
    others = pairs.row != pairs.col
    return scaled_to(
        sp.csr_array((pairs.data[others], (pairs.row[others], pairs.col[others])), pairs.shape), np.float32(1)
    )
