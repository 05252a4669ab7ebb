"""One game of a run or a tournament, with all that a replay shows."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from plytune.analysis.archive.folders import playable
from plytune.analysis.archive.tournaments import Tournament
from plytune.analysis.play.line import follow
from plytune.analysis.replay import read_replay
from plytune.analysis.transcripts import ENDING_TEXTS
from plytune.engines.errors import InputError
from plytune.engines.game import Game
from plytune.engines.games import CAP, DRAW_RULE, REPETITION, referee_view
from plytune.engines.interface import play
from plytune.engines.search import static_value
from plytune.engines.searcher import SCALE
from plytune.tuner.arena import Arena
from plytune.tuner.config import parse_config
from plytune.tuner.contests.record import JUDGED
from plytune.tuner.referee import Referee
from plytune.tuner.run_folder import RunFolder, standing_of

CAUSES = {REPETITION: "A position arose for the third time", DRAW_RULE: "A draw rule ended the game"}


class RefereesView(NamedTuple):
    """Values are for the side that starts."""

    cause: str
    view: float
    margin: float
    tiebreak: float
    tiebreak_margin: float


@dataclass(frozen=True)
class StoredGame:
    game: Game[Any]
    names: tuple[str, str]
    positions: list[Any]
    moves: list[int]
    opening_plies: int
    winner: int  # 1, 0 or -1 for the side that starts
    ending: str
    referee: RefereesView | None
    round: dict[str, Any] | None = None


def game_of_run(folder: RunFolder, number: int) -> StoredGame:
    with folder.reading() as store:
        config = standing_of(store).config
        game = playable(config.table()["game"], "this run")
        replay = read_replay(store, config, number)
        query = "SELECT ending, swapped, view, tiebreak FROM games WHERE id = ?"
        ending, swapped, view, tiebreak = store.database.execute(query, (number,)).fetchone()
    record, sign = replay.record, -1 if swapped else 1
    positions = [record.positions(game)[0]]
    for ply, move in enumerate(record.moves, start=1):
        if move not in game.moves(positions[-1]):
            raise InputError(f"the store is damaged: ply {ply} of game {number:,} is not a legal move")
        positions.append(play(positions[-1], move))
    return StoredGame(
        game,
        record.names,
        positions,
        list(record.moves),
        record.opening_plies,
        record.result,
        ENDING_TEXTS[record.ending],
        _view(config.referee, ending, sign * view, sign * tiebreak) if record.ending in JUDGED else None,
        {"kind": replay.kind, "number": replay.number},
    )


def game_of_tournament(tournament: Tournament, number: int) -> StoredGame:
    game = playable(tournament.rules, "this tournament")
    row, transcript = tournament.game(number)
    line = follow(
        game, game.parse_position(transcript.position) if transcript.position else game.start(), transcript.words
    )
    referee = None
    if row["ending"] in JUDGED:  # a tournament keeps only the decision, so the referee looks again
        config = parse_config({"game": tournament.rules, "referee": tournament.settings.get("referee", {})})
        officials = Arena.for_tuning(config).officials()
        values = referee_view(officials.referee, [], line.present), static_value(officials.tiebreak, line.present)
        referee = _view(config.referee, line.ending if line.over else CAP, *values)
    ending = transcript.tags.get("termination", row["ending"])
    return StoredGame(
        game, (row["first"], row["second"]), line.positions, line.moves, 0, int(row["winner"]), ending, referee
    )


def _view(referee: Referee, ending: int, view: int, tiebreak: int) -> RefereesView:
    cause = CAUSES.get(ending, "The game reached its cap of plies")
    return RefereesView(cause, view / SCALE, referee.margin, tiebreak / SCALE, referee.tiebreak_margin)
