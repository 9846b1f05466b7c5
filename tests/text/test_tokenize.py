import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swaymap.text import tokenize as module
from swaymap.text.split import batches
from swaymap.text.tokenize import tokenize
from swaymap.text.vocabulary import Vocabulary, count_matrix


def frame(texts):
    return pl.DataFrame({"text": texts}, {"text": pl.String})


def spelled(vocabulary, tokens):
    words = vocabulary.words.gather(tokens.words).to_list()
    return [words[start:end] for start, end in zip(tokens.starts[:-1], tokens.starts[1:], strict=True)]


def words_of(*texts, **options):
    return spelled(*tokenize(frame(texts), **options))


def filler(documents, words=400, seed=0):
    generator = np.random.default_rng(seed)
    return [" ".join(f"w{n}" for n in generator.integers(0, words, 20)) for _ in range(documents)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The Computer and the WEB: research on AI", ["computer", "web", "research", "ai"]),
        ("see https://example.org/a?b=1 or mail jo@example.org, @jo #Vote", ["see", "mail", "vote"]),
        ('<a href="x y">link</a> &amp; <br/>text', ["link", "text"]),
        (r"K\"{a}hler $\alpha \to \mathbb{R}$ metric \cite{key2020}", ["kahler", "metric"]),
        ("1999 3.14 3D H2O", ["3d", "h2o"]),
        ("C++ C# D-brane black-hole Einstein’s don't", ["c++", "c#", "d-brane", "black", "hole", "einstein"]),
        ("ﬁeld cafe\u0301\tline\nbreak", ["field", "café", "line", "break"]),
        ("mass < energy and time > space", ["mass", "energy", "time", "space"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("研究黑洞蒸发", ["研究", "黑洞", "蒸发"]),
        ("ไปโรงเรียน", ["ไป", "โรงเรียน"]),
        ("東京大学で機械学習", ["東京", "大学", "機械", "学習"]),
    ],
)
def test_defaults(text, expected):
    assert words_of(text) == [expected]


@pytest.mark.parametrize("texts", [[], [""], [None, "the of and", "..."]])
def test_a_corpus_without_words(texts):
    vocabulary, tokens = tokenize(frame(texts))
    assert len(vocabulary) == 0
    assert tokens.starts.tolist() == [0] * (len(texts) + 1)


def test_plurals_fold_only_into_singulars_in_use():
    found = words_of("graph graphs theory theories box boxes", "glass news new physics physic texas")
    assert found[0] == ["graph", "graph", "theory", "theory", "box", "box"]
    assert found[1] == ["glass", "news", "new", "physics", "physic", "texas"]


def test_a_word_needs_two_documents_and_the_cap_keeps_the_commonest():
    texts = [*filler(200), "twice lonely lonely lonely", "twice"]
    assert words_of(*texts)[-2:] == [["twice"], ["twice"]]
    vocabulary, tokens = tokenize(frame(texts), max_words=50)
    assert len(vocabulary) == 50
    assert (np.diff(np.bincount(tokens.words)) <= 0).all()


def test_collocations_are_joined_but_not_across_punctuation_or_documents():
    texts = [*(f"{text} black holes" for text in filler(100)), "black, hole", "black", "hole " * 9, "Black hole"]
    assert words_of(*texts)[-4:] == [["black", "hole"], ["black"], ["hole"] * 9, ["black holes"]]
    assert words_of(*texts, phrases=False)[-1] == ["black", "hole"]
    assert words_of(*texts, terms=["hole"])[-1] == ["black", "hole"]


def test_terms_are_joined_and_kept_however_rare():
    texts = [*filler(200), "A Bag-of-Words model for Windows 10 in New York City", "new york"]
    terms = ["bag of words", "Windows 10", "New York", "new york city", "absent"]
    vocabulary, tokens = tokenize(frame(texts), terms=terms)
    assert spelled(vocabulary, tokens)[-2:] == [["bag of words", "windows 10", "new york city"], ["new york"]]
    assert (vocabulary.find(terms) >= 0).tolist() == [True, True, True, True, False]


def test_stop_words_add_to_the_common_ones_unless_those_are_kept():
    assert words_of("the Paper papers shows graphs", stop_words=["PAPER"]) == [["shows", "graphs"]]
    assert words_of("the graph", common_words=True) == [["the", "graph"]]


def test_other_languages_lose_their_stop_words_only_where_present():
    german = "Der Mond und die Sonne sind nicht auf dem Bild, aber wir haben sie mit einem Fernrohr von oben gesehen"
    assert {"mond", "sonne", "fernrohr"} <= set(found := words_of(german)[0])
    assert not {"der", "und", "nicht", "einem"} & set(found)
    assert words_of("the war man die de Sitter") == [["war", "man", "die", "de", "sitter"]]


def test_own_tokens_stay_whole_and_rows_without_them_use_the_text():
    documents = pl.DataFrame({"text": ["ignored", "plain text"], "tokens": [["IL-6", "the", ",", "New York"], None]})
    assert spelled(*tokenize(documents)) == [["il-6", "new york"], ["plain", "text"]]


def test_a_term_matches_an_own_token_that_spells_it_with_a_hyphen():
    vocabulary, tokens = tokenize(pl.DataFrame({"tokens": [["COVID-19", "cases"]]}), terms=["covid-19"])
    assert vocabulary.find(["COVID-19"]).tolist() == [tokens.words[0]]


PIECES = st.sampled_from(
    ["black hole", "holes", "hole", "Black", "bag of", "words", "word", ",", "the", "黑洞", "\n\n"]
)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.lists(PIECES, max_size=40).map(" ".join), max_size=12))
def test_stored_rules_treat_each_document_as_the_fit_did(texts):
    vocabulary, tokens = tokenize(frame(texts * 3), terms=["bag of words", "hole hole"])
    stored = Vocabulary(vocabulary.words, json.loads(json.dumps(vocabulary.rules)))
    assert spelled(stored, stored.encode(frame(texts[::-1]))) == spelled(vocabulary, tokens)[: len(texts)][::-1]


def test_batches_do_not_change_the_result(monkeypatch):
    documents = frame([f"{text} black hole" for text in filler(300)])
    whole = spelled(*tokenize(documents))
    monkeypatch.setattr(module, "batches", lambda documents: batches(documents, 1500))
    assert spelled(*tokenize(documents)) == whole


def test_counts():
    vocabulary, tokens = tokenize(frame(["ant bee ant", "", "bee ant"]))
    assert count_matrix(tokens, len(vocabulary)).toarray().tolist() == [[2, 1], [0, 0], [1, 1]]
    assert vocabulary.count(frame(["Bee wasp"])).toarray().tolist() == [[0, 1]]
