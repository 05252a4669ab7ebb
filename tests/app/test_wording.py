"""The smallest job of each kind, whose text must agree with its numbers and leave names as they are."""

import re
from pathlib import Path

import pytest

from plytune.engines.support.wording import counted
from plytune.tuner.config.loading import load_config
from support import ROOT

ONE_WITH_A_PLURAL = r"(?<![\w.,])1 (?:more |different |counted )?(?:(?:game|generation|pair|trial|node|seed)s|plies)\b"
ONE_GAME = "--games 1 --set optimizer.population=2 --set optimizer.elites=1 --set optimizer.games_per_pairing=1"
ONE_PAIR = "--set verdict.pairs=1 --set verdict.checkpoint_pairs=1"


def test_a_count_agrees_with_its_noun():
    assert [counted(count, "game") for count in (0, 1, 1200)] == ["0 games", "1 game", "1,200 games"]
    assert [counted(count, "ply is", "plies are") for count in (1, 2)] == ["1 ply is", "2 plies are"]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (f"tune kalah --depth 1 --set optimizer=ga {ONE_GAME} {ONE_PAIR}", "1 game in 1 generation\n"),
        ("match kalah tuned start --pairs 1 --set search.nodes=1", "at 1 node a move"),
        ("match kalah tuned start --pairs 1 --depth 1 --sprt 0,5", "its cap of 1 pair."),
        ("tournament kalah tuned@1 random --pairs 1", "2 games"),
        ("compare kalah --optimizer auto --games 32 --trials 1 --pairs 1 --depth 1", "trials"),
        ("balance kalah --player tuned@1 --games 2 --set match.max_plies=9", "stop at 9 plies"),
    ],
)
def test_one_of_a_thing_has_no_plural(command, expected, cli):
    code, out, error = cli(*command.split(), "--workers", 1, "--out", "job")
    assert code in (0, 1), error
    text = "\n".join([out, error, *(file.read_text() for file in Path("job").glob("report.*"))])
    assert expected in text
    assert re.findall(ONE_WITH_A_PLURAL, text) == []


def test_a_loss_is_not_called_a_gain(cli):
    settings = "--set verdict.opponent=tuned@4 --set verdict.pairs=30 --set verdict.checkpoints=0"
    cli(*f"tune kalah --depth 1 --games 64 --set optimizer=auto {settings} --workers 1 --out job".split())
    page = Path("job/report.html").read_text()
    assert "Worse:" in page
    assert "plytune credit" in page
    assert "the gain" not in page


@pytest.mark.parametrize(("stem", "title"), [("myFour_XL", "myFour_XL"), ("game2048", "2048"), ("game2", "game2")])
def test_a_game_is_named_after_its_file(stem, title, tmp_path):
    (tmp_path / f"{stem}.py").write_text((ROOT / "examples/grid/othello.py").read_text())
    game = {"name": "python", "file": str(tmp_path / f"{stem}.py")}
    loaded = load_config({"game": game, "tables": {"patterns": {"grid": [8, 8]}}}).game
    assert loaded.description() == loaded.rules.scene().title == title
