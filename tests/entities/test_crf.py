from itertools import product

import numpy as np
import polars as pl
import pytest

from swaymap.entities.crf import add_scores, decode, find_marginals, train_chain
from swaymap.entities.hashing import KeyIndex, combine, keys_of


def scored(features, weights):
    add_scores(scores := np.zeros((len(features), weights.shape[1])), features, weights)
    return scores


@pytest.mark.parametrize("length", [1, 2, 5])
def test_decoding_agrees_with_enumeration(length):
    generator = np.random.default_rng(length)
    weights, transitions = (generator.normal(size=shape).astype(np.float32) for shape in ((6, 3), (4, 3)))
    transitions[[0, 3], 2] = -np.inf
    features = generator.integers(-1, 6, (length, 4), np.int32)
    scores = (weights[features] * (features >= 0)[:, :, None]).sum(1, dtype=np.float64)
    paths = np.array(list(product(range(3), repeat=length)))
    befores = np.column_stack([np.full(len(paths), 3), paths[:, :-1]])
    chances = np.exp(scores[range(length), paths].sum(1) + transitions[befores, paths].sum(1))
    chances /= chances.sum()
    pairs = np.zeros((4, 3))
    np.add.at(pairs, (befores, paths), chances[:, None])

    labels, marginals = decode(scored(features, weights), np.array([0, 0, length]), transitions)
    assert labels.tolist() == paths[chances.argmax()].tolist()
    np.testing.assert_allclose(marginals, chances @ (paths == labels), rtol=1e-4)
    np.testing.assert_allclose(find_marginals(scores, np.exp(transitions.astype(np.float64)))[1], pairs, atol=1e-5)


def test_training_learns_what_only_the_transitions_can_tell():
    # The second token looks the same in both sequences; its label follows from the first.
    features = np.repeat(np.array([0, 2, 1, 2], np.int32)[:, None], 8, 1)
    labels, starts = np.array([1, 1, 2, 2], np.int32), np.array([0, 2, 4])
    chain = train_chain(features, labels, starts, np.ones((4, 3), bool), seed=0)
    assert decode(scored(features, chain.weights), starts, chain.transitions)[0].tolist() == labels.tolist()


def test_keys_are_fnv_1a_and_null_is_absent():
    keys = keys_of(pl.Series(["", "a", "foobar", None]))
    assert keys.tolist() == [0xCBF29CE484222325, 0xAF63DC4C8601EC8C, 0x85944171F73967E8, 0]
    assert (combine(keys, keys[::-1]) == 0).tolist() == [True, False, False, True]


def test_the_index_finds_its_own_keys_and_no_others():
    keys = np.random.default_rng(0).integers(1, 2**64, 2000, np.uint64)
    assert KeyIndex(keys[:1000]).find(np.append(keys, np.uint64(0))).tolist() == [*range(1000), *[-1] * 1001]
