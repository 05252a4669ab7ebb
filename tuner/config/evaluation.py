"""The config key `evaluation`: a shipped player's terms and tables, frozen, for a run that tunes the search."""

from plytune.engines.core.errors import InputError, shorten
from plytune.engines.registry import GAMES, make_game
from plytune.tuner.config.model import Table
from plytune.tuner.config.parsing import merged
from plytune.tuner.formats.weights_file import WeightsFile
from plytune.tuner.support.sections import as_table


def with_evaluation(table: Table) -> Table:
    """The table with that key written out as [weights] and [tables]. What it says there itself comes first."""
    table = dict(table)
    if (player := table.pop("evaluation", None)) is None:
        return table
    name = str(as_table("game", table.get("game", {})).get("name"))
    game = make_game(name) if name in GAMES else None
    files = (
        {"tuned": game.evaluation.shipped_file("tuned"), "learned": game.evaluation.shipped_file("learned")}
        if game
        else {}
    )
    if not (game and (path := files.get(str(player).strip().lower()))):
        raise InputError(
            f'evaluation is {shorten(repr(player))}, but must be "tuned" or "learned", for a built-in game. '
            "For other weights, use --start-from."
        )
    file = WeightsFile.read(path)
    weights = {term.name: {"start": file.weights[term.name], "frozen": True} for term in game.evaluation.terms}
    return merged(
        {"weights": weights, "tables": {one: {"start": str(path), "frozen": True} for one in file.tables}}, table
    )
