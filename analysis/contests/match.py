"""A stored match's page and files."""

from pathlib import Path

import pandas as pd

from plytune.analysis.output.document import Chapter, Document
from plytune.engines.game.game import Game
from plytune.tuner.play.match_result import MatchResult
from plytune.tuner.support.files import json_text
from plytune.tuner.support.outputs import write_outputs


def match_document(game: Game, result: MatchResult) -> Document:
    pairs = pd.DataFrame([result.score.pentanomial], columns=["0", "0.5", "1", "1.5", "2"])
    chapter = Chapter("Pairs", f"How many pairs of games gave {result.plan['names'][0]} each number of points.", pairs)
    conditions = "Each opening is played twice, with the sides swapped."
    return Document(f"Match: {game.description()}", conditions, result.findings, result.cautions, [chapter])


def write_match(folder: Path, game: Game, result: MatchResult) -> None:
    write_outputs(
        folder, {"match.json": json_text(result.table()), "report.md": match_document(game, result).markdown()}
    )
