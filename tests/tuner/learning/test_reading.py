"""Reading positions on several workers, and keeping their features for the next fit."""

import os
from pathlib import Path

import pytest

from plytune.tuner.config.loading import load_config
from plytune.tuner.formats.labelled import positions
from plytune.tuner.formats.labelled.positions import text_batches
from plytune.tuner.learning import feature_cache, reading

from .data import MATERIAL, chess_config, chess_rows, fitted, save_lines


@pytest.fixture
def batches_read(monkeypatch, tmp_path):
    """Fits the data in small batches with an empty cache. Gives the fit, and how many batches were read for it."""

    def counted_fit(config=None, **options):
        calls.clear()
        return fitted(config=config or chess_config(), **options), len(calls)

    calls, features_of = [], reading.features_of
    monkeypatch.setattr(reading, "features_of", lambda *arguments: calls.append(1) or features_of(*arguments))
    monkeypatch.setattr(positions, "BATCH_LETTERS", 2000)
    monkeypatch.setattr(feature_cache, "cache_root", lambda: tmp_path / "cache")
    save_lines(rows=chess_rows()[:100])
    return counted_fit


def entries():
    return sorted(Path("cache/features").iterdir())


def test_workers_and_the_size_of_batches_change_nothing(batches_read, monkeypatch):
    save_lines(head=f"{chess_rows()[0][0]} [1.0]\n" * 50 + "8/8 [1.0]\n")
    monkeypatch.setattr(reading, "BLOCK_ROWS", 64)
    config = load_config(chess_config())

    def read(workers):
        batches = text_batches(iter([Path("data.csv").read_text().split("\n")]), None)
        examples = reading.read_examples(config, batches, workers, lambda status: None)
        rows = [(block.features.toarray().tolist(), block.results.tolist()) for block in examples.blocks]
        return rows, examples.notes

    on_workers = read(2)
    assert len(entries()) > 10
    for entry in entries()[::2]:
        entry.unlink()
    assert read(1) == on_workers
    monkeypatch.setattr(positions, "BATCH_LETTERS", 10**6)
    assert read(1) == on_workers
    assert "1 of 451 entries, the first at line 51" in on_workers[1][0]


def test_a_second_fit_reads_only_the_first_batch_and_what_was_added(batches_read):
    first, batches = batches_read()
    assert batches == 3
    again, batches = batches_read()
    assert batches == 1
    assert again.weights == first.weights
    assert batches_read(chess_config(rook={"start": 450, "min": 0, "max": 900}), blend=0.5)[1] == 1
    save_lines(rows=chess_rows()[:101])
    longer, batches = batches_read()
    assert batches == 2
    assert longer.positions == 101


def test_a_change_to_anything_that_features_depend_on_is_noticed(batches_read, monkeypatch):
    """No change here shows in the first batch."""
    code = MATERIAL.replace("import chess", "import chess, library")
    Path("outside").mkdir()
    Path("outside/library.py").write_text("")
    monkeypatch.syspath_prepend(Path("outside").absolute())
    unused = {"queen": {"start": 900, "frozen": True}}
    assert [batches_read(chess_config(code, **unused))[1] for _ in range(2)] == [3, 1]
    code += "# edited"
    assert batches_read(chess_config(code, **unused))[1] == 3
    unused["queen"]["start"] = 800
    assert batches_read(chess_config(code, **unused))[1] == 3
    Path("outside/library.py").write_text("# edited")
    assert batches_read(chess_config(code, **unused))[1] == 3
    Path("outside/other-2.0.dist-info").mkdir()
    assert batches_read(chess_config(code, **unused))[1] == 3
    monkeypatch.setattr(feature_cache, "BUILD", "another plytune")
    assert batches_read(chess_config(code, **unused))[1] == 3


def test_a_change_that_no_file_shows_is_noticed_in_the_first_batch(batches_read, monkeypatch):
    code = f"{MATERIAL}\nimport os\nplain = features\nfeatures = lambda b: plain(b) | eval(os.environ['CHANGES'])"
    monkeypatch.setenv("CHANGES", "{}")
    batches_read(chess_config(code))
    monkeypatch.setenv("CHANGES", "{'rook': 0}")
    found, batches = batches_read(chess_config(code))
    assert batches == 3
    assert found.weights["rook"] == 400


def test_a_damaged_entry_is_read_again(batches_read):
    first, _ = batches_read()
    entries()[0].write_bytes(entries()[0].read_bytes()[:-1])
    again, batches = batches_read()
    assert batches == 2
    assert again.weights == first.weights
    assert batches_read()[1] == 1


def test_a_full_cache_drops_what_was_used_longest_ago_but_nothing_of_the_present_fit(batches_read, monkeypatch):
    config = load_config(chess_config())
    monkeypatch.setattr(feature_cache, "MAX_CACHE_BYTES", 3500)
    for age, name in enumerate("abc"):
        feature_cache.FeatureCache(config, b"").write(name, bytes(1000))
        os.utime(f"cache/features/{name}", (age, age))
    feature_cache.FeatureCache(config, b"").read("a")
    cache = feature_cache.FeatureCache(config, b"")
    cache.write("d", bytes(1000))
    assert [entry.name for entry in entries()] == list("acd")
    for name in "efg":
        cache.write(name, bytes(1000))
    assert [entry.name for entry in entries()] == list("def")
