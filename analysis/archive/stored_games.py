"""One game of a run or a tournament, with all that a replay shows."""

from dataclasses import dataclass
from typing import Any

from plytune.analysis.archive.folders import Archive, NotFound
from plytune.analysis.archive.old_contests import OldContest
from plytune.analysis.contests.stored import StoredContest
from plytune.analysis.runs.replay import read_replays
from plytune.engines.evaluation.terms import SCALE
from plytune.engines.game.game import Game
from plytune.engines.game.history import GameHistory
from plytune.engines.game.transcript import GameLog
from plytune.engines.search.endings import CAP, DRAW_RULE, REPETITION
from plytune.engines.support.errors import InputError
from plytune.tuner.config.model import Settings
from plytune.tuner.config.parsing import parse_settings
from plytune.tuner.play.explanation import judged_moves, term_values
from plytune.tuner.play.loop import read_line
from plytune.tuner.play.record import ENDING_TEXTS
from plytune.tuner.store.folder import RunFolder
from plytune.tuner.store.reader import RunReader
from plytune.tuner.support.games import JUDGED
from plytune.tuner.support.numbers import tidy

CAUSES = {REPETITION: "A position arose for the third time", DRAW_RULE: "A draw rule ended the game"}


@dataclass(frozen=True)
class StoredGame:
    game: Game
    line: GameHistory
    names: tuple[str, str]
    opening_plies: int
    winner: int  # 1, 0 or -1 for the side that starts
    ending: str
    referee: dict[str, Any] | None
    round: dict[str, Any] | None = None
    explores: bool = False  # whether a few moves were chosen at random


def game_of_run(archive: Archive, folder: RunFolder, number: int) -> StoredGame:
    with RunReader(folder) as reader:
        config = reader.state.config
        game = archive.playable(config.table()["game"], "this run")
        (replay,) = read_replays(reader, number, number)
    record, row = replay.record, replay.row
    with archive.running(game):
        line = _checked_line(game, replay.log, number)
        referee = (
            _referee_view(game, config, line, row["ending"], row["view"], row["tiebreak"])
            if record.ending in JUDGED
            else None
        )
    ending, round_ = ENDING_TEXTS[record.ending], {"kind": row["kind"], "number": row["number"]}
    return StoredGame(
        game, line, record.names, record.opening_plies, record.result, ending, referee, round_, replay.explores
    )


def game_of_contest(archive: Archive, contest: StoredContest, number: int) -> StoredGame:
    game = archive.playable(contest.config.table()["game"], f"this {contest.kind}")
    records = [record for round_robin in contest.records for record in round_robin.games]
    if not 1 <= number <= len(records):
        raise NotFound(f"{contest.folder.path.name} has no game {number:,}: it has {len(records):,}")
    record, (row,), referee = records[number - 1], contest.rows[number - 1], None
    with archive.running(game):
        line = _checked_line(game, record.log, number)
        if record.ending in JUDGED:
            view, tiebreak = (int(row[name]) * (-1 if row["swapped"] else 1) for name in ("view", "tiebreak"))
            referee = _referee_view(game, contest.config, line, int(row["ending"]), view, tiebreak)
    return StoredGame(game, line, record.names, record.opening_plies, record.result, record.ending_text, referee)


def game_of_old_contest(archive: Archive, contest: OldContest, number: int) -> StoredGame:
    game = archive.playable(contest.rules, "this tournament")
    row, transcript, opening_plies = contest.game(number)
    with archive.running(game):
        line, referee = read_line(game.rules, transcript.position, transcript.words), None
        # Its files keep only the decision, so the referee looks again.
        if row["ending"] in JUDGED and not archive.is_own(game):
            config = parse_settings({"game": contest.rules, "referee": contest.settings.get("referee", {})})
            values = game.rules.assess(config.random_arena.conditions, line)
            referee = _referee_view(game, config, line, line.ending if line.over else CAP, *values)
    ending, winner = transcript.tags.get("termination", row["ending"]), round(2 * row["points"] - 1)
    return StoredGame(game, line, (row["first"], row["second"]), opening_plies, winner, ending, referee)


def _checked_line(game: Game, log: GameLog, number: int) -> GameHistory:
    start, moves = game.rules.read_log(log)
    line = game.rules.new_history(start)
    for ply, move in enumerate(moves, start=1):
        if move not in game.rules.moves(line.present):
            raise InputError(f"the store is damaged: ply {ply} of game {number:,} is not a legal move")
        line.add(move)
    return line


def _referee_view(
    game: Game, config: Settings, line: GameHistory, ending: int, view: int, tiebreak: int
) -> dict[str, Any]:
    """Why the referee was asked, the position that it judged, and what it counted there, for the side that starts."""
    referee, judged = config.referee, game.rules.new_history(line.present)
    for move in judged_moves(game, config.random_arena.conditions, line.present) if ending != DRAW_RULE else ():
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
            for term in game.evaluation.terms
            if (weight := weights.get(term.name))
        ]

    return {
        "cause": CAUSES.get(ending, "The game reached its cap of plies"),
        **{
            "view": view / SCALE,
            "margin": referee.margin,
            "tiebreak": tiebreak / SCALE,
            "tiebreak_margin": referee.tiebreak_margin,
        },
        "judged": judged,
        "counted": counted(judged.present, referee.weights),
        "tiebreak_counted": counted(line.present, referee.tiebreak_weights),
    }
