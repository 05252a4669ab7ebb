"""One game of a run or a tournament, with all that a replay shows."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from plytune.analysis.archive.folders import playable
from plytune.analysis.archive.tournaments import Tournament
from plytune.analysis.replay import read_replay
from plytune.analysis.transcripts import ENDING_TEXTS
from plytune.engines.endings import CAP, DRAW_RULE, REPETITION
from plytune.engines.errors import InputError
from plytune.engines.line import Line, read_line
from plytune.engines.playing import referee_view
from plytune.engines.search import static_value
from plytune.engines.searcher import SCALE
from plytune.tuner.arena import Arena
from plytune.tuner.config.parsing import parse_config
from plytune.tuner.referee import JUDGED, Referee
from plytune.tuner.runs.folder import RunFolder
from plytune.tuner.runs.standing import standing_of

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
    line: Line
    names: tuple[str, str]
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
    line = Line(game, record.start)
    for ply, move in enumerate(record.moves, start=1):
        if move not in game.moves(line.present):
            raise InputError(f"the store is damaged: ply {ply} of game {number:,} is not a legal move")
        line.add(move)
    return StoredGame(
        line,
        record.names,
        record.opening_plies,
        record.result,
        ENDING_TEXTS[record.ending],
        _view(config.referee, ending, sign * view, sign * tiebreak) if record.ending in JUDGED else None,
        {"kind": replay.kind, "number": replay.number},
    )


def game_of_tournament(tournament: Tournament, number: int) -> StoredGame:
    game = playable(tournament.rules, "this tournament")
    row, transcript = tournament.game(number)
    line = read_line(game, transcript.position, transcript.words)
    referee = None
    if row["ending"] in JUDGED:  # a tournament keeps only the decision, so the referee looks again
        config = parse_config({"game": tournament.rules, "referee": tournament.settings.get("referee", {})})
        officials = Arena.for_tuning(config).officials()
        values = referee_view(officials.referee, [], line.present), static_value(officials.tiebreak, line.present)
        referee = _view(config.referee, line.ending if line.over else CAP, *values)
    ending = transcript.tags.get("termination", row["ending"])
    return StoredGame(line, (row["first"], row["second"]), 0, int(row["winner"]), ending, referee)


def _view(referee: Referee, ending: int, view: int, tiebreak: int) -> RefereesView:
    cause = CAUSES.get(ending, "The game reached its cap of plies")
    return RefereesView(cause, view / SCALE, referee.margin, tiebreak / SCALE, referee.tiebreak_margin)
