from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy.special import gammaln

from swaymap.knowledge.prior import tree_prior
from swaymap.knowledge.read import read_knowledge
from swaymap.sampler.randomness import stream_key
from swaymap.sampler.team import Team
from swaymap.sampler.tokens import TokenSampler
from swaymap.sampler.tree import TreeWords
from swaymap.sampler.words import WORD_PRIOR, PlainWords
from swaymap.text.vocabulary import Tokens

# Word 0 has three meanings, two of which share a parent. Word 4 is in no concept.
KNOWLEDGE = read_knowledge({"a/b": ["0", "1"], "a/c": ["0", "2"], "d": ["0", "3"], "a/unused": ["-1"]})
TERM_WORDS = KNOWLEDGE.terms["term"].cast(int).to_numpy()


def make_tree(word_prior=0.3, **options):
    return tree_prior(KNOWLEDGE, TERM_WORDS, np.array([2, 3, 1, 2, 1]), word_prior, **options)


def log_evidence(tree, leaves, topics, topic_count):
    """The chance of the tokens' paths: a Dirichlet-multinomial at every node of every topic."""
    parents = np.concatenate([tree.parent, tree.leaf_node])
    total = 0.0
    for topic in range(topic_count):
        priors = np.concatenate([tree.node_prior, tree.leaf_prior]).astype(float)
        if topic < len(tree.seed_node):
            priors[tree.seed_node[topic]] += tree.seed_prior[topic]
        counts = np.zeros(len(parents))
        for node in len(tree.parent) + np.asarray(leaves, int)[np.asarray(topics) == topic]:
            while node:
                counts[node] += 1
                node = parents[node]
        for node in range(len(tree.parent)):
            children = 1 + np.flatnonzero(parents[1:] == node)
            m, b = counts[children], priors[children]
            total += (gammaln(m + b) - gammaln(b)).sum() + gammaln(b.sum()) - gammaln(m.sum() + b.sum())
    return total


def start(words, model, lengths, habit):
    tokens = Tokens(np.array(words, np.int32), np.append(0, np.cumsum(lengths)))
    sampler = TokenSampler(tokens, np.zeros(len(lengths), bool), model.topics, stream_key(0), Team(1))
    sampler.mixtures.habit[:, : model.topics] = habit
    model.start(sampler.state.words, sampler.state.topics, stream_key(1))
    return sampler


def random_chain(model, sweeps=5):
    words = np.random.default_rng(0).integers(0, 5, 60)
    sampler = start(words, model, [6] * 10, 0.5)
    for sweep in range(sweeps):
        model.apply(sampler.draw(0, 10, model, stream_key(2, sweep), False))
    return sampler.state.words, sampler.state.topics


@pytest.mark.parametrize("seeded", [False, True])
def test_weights_are_ratios_of_the_joint(seeded):
    tree = make_tree(seeded=seeded)
    model = TreeWords(tree, 3)
    words, topics = random_chain(model)
    leaves = tree.leaf_starts[words] + model.senses
    table = model.table()

    def chance(word, topic, others):
        before = log_evidence(tree, leaves[others], topics[others], 3)
        after = [
            log_evidence(tree, [*leaves[others], leaf], [*topics[others], topic], 3)
            for leaf in range(*tree.leaf_starts[word : word + 2])
        ]
        return np.exp(np.array(after) - before).sum()

    everyone = np.arange(len(words))
    expected = [[chance(word, topic, everyone) for topic in range(3)] for word in range(5)]
    np.testing.assert_allclose((table.weights * table.scale)[:, :3], expected, rtol=1e-4)
    expected = [chance(words[token], topics[token], everyone != token) for token in everyone]
    np.testing.assert_allclose(
        model.left_out(slice(0, 60), words, topics) * table.scale[0, topics], expected, rtol=1e-4
    )


def test_the_chain_matches_the_enumerated_posterior():
    tree, words = make_tree(), [0, 0, 1, 3]
    habit = np.array([[0.5, 0.5], [0.3, 0.7], [0.9, 0.1], [0.2, 0.8]])
    choices = [list(product(range(*tree.leaf_starts[word : word + 2]), range(2))) for word in words]
    exact = {
        state: np.exp(log_evidence(tree, *zip(*state, strict=True), 2)) * habit[range(4), [z for _, z in state]].prod()
        for state in product(*choices)
    }
    model = TreeWords(tree, 2)
    sampler, visits, sweeps = start(words, model, [1] * 4, habit), Counter(), 8000
    for key in np.random.default_rng(0).integers(0, 2**63, sweeps, np.uint64):
        for document in range(4):
            model.apply(sampler.draw(document, document + 1, model, key, False))
        leaves = tree.leaf_starts[words] + model.senses
        visits[tuple(zip(leaves.tolist(), sampler.state.topics.tolist(), strict=True))] += 1

    for pair in [(0, 1), (0, 2), (1, 3), (2, 3)]:
        gaps = Counter()
        for state, weight in exact.items():
            gaps[state[pair[0]], state[pair[1]]] += weight / sum(exact.values()) - visits[state] / sweeps
        assert sum(map(abs, gaps.values())) / 2 < 0.035


def test_a_neutral_tree_gives_the_plain_chain():
    plain, neutral = PlainWords(5, 3), TreeWords(make_tree(WORD_PRIOR, strength=0), 3)
    assert np.array_equal(random_chain(plain, 20)[1], random_chain(neutral, 20)[1])
    tables = [(table.weights + table.prior) * table.scale for table in (plain.table(), neutral.table())]
    np.testing.assert_allclose(*tables, rtol=1e-5)


def test_saved_state_restores_the_table():
    first, second = TreeWords(make_tree(), 3), TreeWords(make_tree(), 3)
    random_chain(first, 5)
    random_chain(second, 1)
    for name, values in first.state().items():
        second.state()[name][:] = values
    assert np.array_equal(first.table().weights, second.table().weights)
