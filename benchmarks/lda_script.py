"""What a user would run for topics alone: python lda_script.py CORPUS TOPICS SWEEPS THREADS.

Each choice favours the script: a long stop list, no retweets, no links, no averaging and no saved model.
"""

import re
import sys
from pathlib import Path

import polars as pl
import stopwordsiso
import tomotopy

URL, WORD = re.compile(r"https?://\S+"), re.compile(r"[a-z]{2,}")


def main(corpus: Path, topics: int, sweeps: int, threads: int) -> None:
    documents = pl.read_parquet(corpus / "documents.parquet")
    if "kind" in documents:
        documents = documents.filter(pl.col("kind").ne_missing("retweet"))
    stop_words = stopwordsiso.stopwords("en")
    model = tomotopy.LDAModel(k=topics, alpha=0.1, eta=0.01, min_df=3, seed=0)
    model.optim_interval = 0
    for text in documents["text"].drop_nulls():
        if words := [word for word in WORD.findall(URL.sub(" ", text.lower())) if word not in stop_words]:
            model.add_doc(words)
    model.train(sweeps, workers=threads)
    print(model.num_words)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
