import numpy as np
import polars as pl
import pytest

from swaymap.entities.spans import find_spans, score_tags, tags_of


@pytest.mark.parametrize(
    "tags", ["B-A I-A B-A O B-B B-B", "I-A I-A B-A O I-B I-B", "B-A E-A S-A O S-B S-B", "B-A L-A U-A O U-B I-B"]
)
def test_every_scheme_gives_the_same_spans(tags):
    spans = find_spans(pl.Series(tags.split()), np.array([0, 5, 6]))
    assert spans.rows() == [(0, 0, 2, "A"), (0, 2, 3, "A"), (0, 4, 5, "B"), (1, 5, 6, "B")]
    assert " ".join(tags_of(spans, 6)) == "B-A I-A B-A O B-B B-B"


def test_a_span_counts_only_with_both_ends_and_its_label():
    truth = pl.Series([["B-A", "I-A", "O"], ["B-B", "B-A"], [], ["O", "O"]])
    found = pl.Series([["B-A", "O", "O"], ["B-A", "B-A"], [], ["O", "B-B"]])
    scores = score_tags(truth, found)
    assert scores.row(0)[:5] == ("all", 3, 1 / 4, 1 / 3, 2 / 7)
    assert scores["f1"].to_list()[1:] == [2 / 5, 0]
    assert scores["low"][0] < 2 / 7 < scores["high"][0]
