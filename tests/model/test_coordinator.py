"""From a folder to the model file, with a coordinator that never holds the texts or their words."""

import gc
import inspect
import types

import numpy as np
import polars as pl
import pytest

import swaymap
from swaymap.cli.app import main
from swaymap.model.cluster.workers import WorkerLostError, Workers
from swaymap.readers.stored import Span
from swaymap.readers.write import write_tables
from tests.model.fits import InterruptError, interrupt_at, saved_bytes, small_network
from tests.model.near import use_near_workers, use_small_parts

PART = 20_000
SHORT = {"topics": 3, "sweeps": 8, "cluster": "near"}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    use_small_parts(monkeypatch, PART)
    return write_tables(small_network(), tmp_path / "tables")


def lose_once(lost_method):
    waiting = [lost_method]

    def watch(method, _messages=None):
        if method in waiting:
            waiting.clear()
            raise WorkerLostError

    return watch


def held_bytes():
    """Of the arrays, frames and bytes that the product's running functions can reach, short of the workers."""
    frames = [frame for frame, *_ in inspect.stack(0) if frame.f_globals["__name__"].startswith("swaymap")]
    waiting, seen, total = [value for frame in frames for value in frame.f_locals.values()], {}, 0
    while waiting:
        value = waiting.pop()
        if id(value) in seen or isinstance(value, Workers | type | types.ModuleType | types.FunctionType):
            continue
        seen[id(value)] = value
        if isinstance(value, pl.DataFrame | pl.Series):
            total += value.estimated_size()
        elif isinstance(value, np.ndarray | bytes):
            total += len(value) if isinstance(value, bytes) else value.nbytes
        else:
            waiting += gc.get_referents(value)
    return total


def most_held(words, sees_folder, folder, monkeypatch):
    """By the command's coordinator, at any message or reading of texts, in a fit that is resumed once."""
    network = small_network()
    lexicon = np.array([f"w{number}x" for number in range(600)])
    texts = [" ".join(row) for row in np.random.default_rng(0).choice(lexicon, (len(network.documents), words))]
    network.documents.replace_column(1, pl.Series("text", texts))
    write_tables(network, folder)
    held, lose, read = {}, lose_once("word_counts"), Span.read

    def note(step, size):
        held[step] = max(held.get(step, 0), size + held_bytes())

    def watch(method, messages):
        note(method, sum(map(len, messages)))
        lose(method)

    def watched_read(span, columns):
        texts = read(span, columns)
        if "read_texts" not in (frame.function for frame in inspect.stack(0)):
            note("reading", texts.estimated_size())
        return texts

    with monkeypatch.context() as patch:
        use_near_workers(patch, 2, watch)
        patch.setattr(Span, "read", watched_read)
        if not sees_folder:
            patch.setattr("swaymap.model.cluster.part.Part.read_texts", lambda *_: 0)
        flags = ["--topics", "3", "--sweeps", "8", "--checkpoint-every", "0", "--cluster", "near"]
        main(["fit", str(folder), "-o", str(folder.parent / "a.sway"), *flags])
    return held


@pytest.mark.parametrize("sees_folder", [True, False])
def test_longer_texts_cost_the_coordinator_no_more_than_a_few_parts(sees_folder, folder, monkeypatch):
    short, long = (most_held(words, sees_folder, folder, monkeypatch) for words in (60, 480))
    assert {"reading", "export_sources", "saved_rows", "restore_rows", "word_counts"} <= long.keys()
    assert ("add_texts" in long) != sees_folder
    # The texts grew by 30 parts, their word counts by 25, and the sampler's state by 15.
    assert {step: size - short[step] for step, size in long.items() if size > short[step] + 3 * PART} == {}


@pytest.mark.parametrize("cluster", ["near", None])
def test_the_file_is_that_of_a_whole_model(cluster, folder, tmp_path, monkeypatch):
    use_near_workers(monkeypatch, 3)
    options = {"sweeps": 60, "cluster": cluster}
    summary = swaymap.fit_to_file(swaymap.scan(folder), output := tmp_path / "a.sway", **options)
    whole, loaded = swaymap.fit(swaymap.read(folder), **options), swaymap.load(output)
    assert saved_bytes(whole, tmp_path) == saved_bytes(loaded, tmp_path)
    assert summary == (whole.settings, whole.diagnostics, whole.influenced_share())
    assert loaded.network.documents.equals(swaymap.read(folder).documents)
    assert (loaded.document_words != loaded.vocabulary.count(loaded.network.documents)).nnz == 0


@pytest.mark.parametrize("method", ["export_sources", "saved_rows", "word_counts"])
def test_a_worker_lost_amid_pieces_changes_no_byte(method, folder, tmp_path, monkeypatch):
    use_near_workers(monkeypatch, 2, lose_once(method))
    output = tmp_path / "out" / "a.sway"
    with pytest.warns(UserWarning) as notes:
        swaymap.fit_to_file(swaymap.scan(folder), output, checkpoint_every=0, **SHORT)
    assert len(notes) == 1 + (method == "word_counts")  # only then is there a checkpoint to resume from
    assert list(output.parent.iterdir()) == [output]
    swaymap.fit_to_file(swaymap.scan(folder), unbroken := tmp_path / "unbroken.sway", **SHORT)
    assert output.read_bytes() == unbroken.read_bytes()


def test_texts_that_change_during_the_fit_do_not_reach_the_file(folder, tmp_path, monkeypatch):
    use_near_workers(monkeypatch, 2)
    file, output, checkpoint = folder / "documents.parquet", tmp_path / "a.sway", tmp_path / "checkpoint"
    output.write_bytes(b"older")

    def progress(label, *_):
        if label == "Saving":
            pl.read_parquet(file).with_columns(pl.col("text").reverse()).write_parquet(file)

    options = SHORT | {"checkpoint": checkpoint, "checkpoint_every": 0}
    with pytest.raises(swaymap.SwaymapError, match=r"documents\.parquet has changed"):
        swaymap.fit_to_file(swaymap.scan(folder), output, progress=progress, **options)
    assert output.read_bytes() == b"older"
    with pytest.warns(UserWarning, match="other input"):
        swaymap.fit_to_file(swaymap.scan(folder), output, **options)


@pytest.mark.parametrize("workers", [2, 4])
def test_a_fit_resumes_on_another_number_of_workers(workers, tmp_path, monkeypatch):
    use_near_workers(monkeypatch, 3)
    network, options = small_network(), SHORT | {"checkpoint": tmp_path / "checkpoint", "checkpoint_every": 0}
    unbroken = saved_bytes(swaymap.fit(network, **SHORT), tmp_path)
    with pytest.raises(InterruptError):
        swaymap.fit(network, progress=interrupt_at(4), **options)
    use_near_workers(monkeypatch, workers)
    with pytest.warns(UserWarning) as notes:
        assert saved_bytes(swaymap.fit(network, **options), tmp_path) == unbroken
    said = " ".join(str(note.message) for note in notes)
    assert "Resuming after sweep 4" in said
    assert ("start afresh on all 4 workers" in said) == (workers == 4)
    with pytest.warns(UserWarning, match="other input or options"):
        swaymap.fit(network, **options | {"cluster": None})
