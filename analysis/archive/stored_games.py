"""One game of any folder, with all that a replay shows."""

from typing import Any, NamedTuple

from plytune.analysis.archive.folders import Archive, NotFound
from plytune.analysis.replay import Replay, read_replays
from plytune.engines.base.line import Line
from plytune.engines.base.rules import Rules
from plytune.engines.base.transcript import GameLog
from plytune.engines.core.errors import InputError
from plytune.engines.core.terms import SCALE
from plytune.engines.search.endings import CAP, DRAW_RULE, REPETITION
from plytune.tuner.config.model import Config
from plytune.tuner.play.explanation import judged_moves, term_values
from plytune.tuner.play.record import GameRecord
from plytune.tuner.store.folder import Folder
from plytune.tuner.support.games import JUDGED
from plytune.tuner.support.numbers import tidy

CAUSES = {REPETITION: "A position arose for the third time", DRAW_RULE: "A draw rule ended the game"}


class ShownGame(NamedTuple):
    replay: Replay
    rules: Rules[Any]
    line: Line
    referee: dict[str, Any] | None


def shown_game(archive: Archive, folder: Folder, number: int) -> ShownGame:
    with folder.reading() as store:
        config, kind = store.config(), store.job["kind"]
        if not store.game_count(number, number):
            raise NotFound(f"{folder.path.name} has no game {number:,}: it has {store.game_count():,}")
        (replay,) = read_replays(store, config, number, number)
    rules = archive.playable({"name": replay.game.name} | replay.game.options(), f"this {kind}")
    with archive.running(rules):
        line = _checked_line(rules, replay.record.log, number)
        referee = _referee_view(rules, config, line, replay.record) if replay.record.ending in JUDGED else None
    return ShownGame(replay, rules, line, referee)


def _checked_line(game: Rules[Any], log: GameLog, number: int) -> Line:
    start, moves = game.read_log(log)
    line = game.new_line(start)
    for ply, move in enumerate(moves, start=1):
        if move not in game.moves(line.present):
            raise InputError(f"the store is damaged: ply {ply} of game {number:,} is not a legal move")
        line.add(move)
    return line


def _referee_view(game: Rules[Any], config: Config, line: Line, record: GameRecord) -> dict[str, Any]:
    """Why the referee was asked, the position that it judged, and what it counted there, for the side that starts."""
    ending = line.ending if line.over else CAP
    referee, judged = config.referee, game.new_line(line.present)
    for move in judged_moves(game, config.tuning_arena.conditions, line.present) if ending != DRAW_RULE else ():
        judged.add(move)

    def counted(position: Any, weights: dict[str, float]) -> list[dict[str, Any]]:
        values = term_values(game, position, weights)
        return [
            {
                "name": term.name,
                "meaning": term.meaning,
                "weight": weight,
                "amount": tidy(values[term.name] / weight, 2),
                "value": tidy(values[term.name]),
            }
            for term in game.terms
            if (weight := weights.get(term.name))
        ]

    return {
        "cause": CAUSES.get(ending, "The game reached its cap of plies"),
        "view": record.value("view") / SCALE,
        "margin": referee.margin,
        "tiebreak": record.value("tiebreak") / SCALE,
        "tiebreak_margin": referee.tiebreak_margin,
        "judged": judged,
        "counted": counted(judged.present, referee.weights),
        "tiebreak_counted": counted(line.present, referee.tiebreak_weights),
    }
