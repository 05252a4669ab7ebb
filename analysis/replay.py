"""Any game of a run, read back from its store."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from plytune.analysis.transcripts import transcript, transcript_of_log
from plytune.engines.errors import InputError, shorten
from plytune.engines.game import Game
from plytune.tuner.config.model import Config
from plytune.tuner.contests.record import GameRecord
from plytune.tuner.logs import log_text, read_log
from plytune.tuner.referee import outcome_of
from plytune.tuner.runs.store import GAME_COLUMNS, Store
from plytune.tuner.schedule import GAME_ROW, Stream

MAX_REPLAYS = 100_000  # at a time
GAME = f"""
SELECT round, kind, number, moves, {", ".join(GAME_COLUMNS)} FROM games JOIN rounds ON round = rounds.id
WHERE games.id = ?
"""
CANDIDATE = "SELECT origin, genes FROM candidates WHERE round = ? AND slot = ?"


@dataclass(frozen=True)
class Replay:
    """A user's own rules are never run for it, so the moves of such a game are in `log` and not in `record`."""

    id: int  # its place in the run's schedule, from 1
    kind: str  # "generation", "checkpoint" or "verdict"
    number: int  # of its round, among those of that kind
    record: GameRecord
    weights: tuple[dict[str, float], dict[str, float]]  # in the order of `record.names`
    nodes: int
    log: str = ""

    def transcript(self, game: Game[Any], boards: bool = False) -> str:
        stage = f"{self.kind} {self.number}"
        if rules := game.plain():
            return transcript(rules, self.record, self.id, stage, boards)
        if boards:
            raise InputError("--boards would need the game's own code, and reading a run never runs code")
        return transcript_of_log(game, self.record, self.log, self.id, stage)

    def table(self, game: Game[Any]) -> dict[str, object]:
        record, start = self.record, ""
        if rules := game.plain():
            positions = record.positions(rules)
            start, moves = rules.position_text(positions[0]), list(map(rules.move_text, positions, record.moves))
        elif game.name == "uci":
            start, _, line = self.log.partition("\n")[0].partition(" moves")
            moves = line.split()
        else:
            moves = self.log.split()
        return {
            "id": self.id,
            "kind": self.kind,
            "number": self.number,
            "names": record.names,
            "weights": self.weights,
            "start": start,
            "moves": moves,
            "opening_plies": record.opening_plies,
            "result": record.result,
            "ending": record.ending,
        }


def last_game(store: Store) -> int:
    """0 if there is none yet. While a round is being played, some of its earlier games may be missing."""
    return int(store.database.execute("SELECT coalesce(max(id), 0) FROM games").fetchone()[0])


def chosen_games(store: Store, choices: Sequence[str]) -> list[int]:
    """The ids that texts such as 7, 1-20, verdict and all name, each once."""
    last, chosen = last_game(store), list[int]()
    for choice in choices:
        if choice.lower() == "all":
            low, high = 1, last
        elif choice.lower() == "verdict":
            if (verdict := store.latest(Stream.VERDICT)) is None:
                raise InputError("the run has no verdict yet")
            low, high = verdict.first_game, verdict.first_game + verdict.games - 1
        elif numbers := re.fullmatch("([0-9]{1,18})(?:-([0-9]{1,18}))?", choice):
            low, high = int(numbers[1]), int(numbers[2] or numbers[1])
        else:
            raise InputError(f"{shorten(choice, 40)!r} is not a game's number, a range such as 1-20, verdict or all")
        if not 1 <= low <= high <= last:
            raise _missing(choice, last)
        if len(chosen) + high - low >= MAX_REPLAYS:
            raise InputError(f"that is more than the limit of {MAX_REPLAYS:,} games at a time. Name a smaller range.")
        stored = store.database.execute("SELECT id FROM games WHERE id BETWEEN ? AND ?", (low, high))
        chosen += [game_id for (game_id,) in stored] or [low]
    return list(dict.fromkeys(chosen))


def read_replay(store: Store, config: Config, game_id: int) -> Replay:
    """`config` is the run's own, from its standing."""
    last = last_game(store)
    found = store.database.execute(GAME, (game_id,)).fetchone() if 1 <= game_id <= last else None
    if found is None:
        raise InputError(f"game {game_id} is not played yet") if 1 <= game_id <= last else _missing(game_id, last)
    round_id, kind, number, log, *values = found
    row = dict(zip(GAME_COLUMNS, values, strict=True))

    def side(slot: int) -> tuple[str, dict[str, float]]:
        origin, genes = store.database.execute(CANDIDATE, (round_id, slot)).fetchone()
        name = f"candidate {slot} ({origin})" if kind == "generation" else origin
        # The verdict's opponent may differ in weights that the run froze, and those are not among the genes.
        is_opponent = kind == "verdict" and slot == 1
        return name, dict(config.opponent_weights) if is_opponent else config.space.named(json.loads(genes))

    slots = (row["opponent"], row["player"]) if row["swapped"] else (row["player"], row["opponent"])
    names, weights = zip(*map(side, slots), strict=True)
    rules = config.game.plain()
    start, moves = read_log(config, rules, log) if rules else (None, ())
    record = GameRecord(names, moves, row["opening_plies"], *_outcome(row), start=start)
    return Replay(game_id, kind, number, record, weights, row["nodes"], "" if rules else log_text(config, log))


def _missing(choice: object, last: int) -> InputError:
    if not last:
        return InputError("the run has played no game yet")
    return InputError(f"the run has no game {choice}: its games are numbered from 1 to {last}")


def _outcome(row: dict[str, int]) -> tuple[int, str]:
    game = np.zeros(1, GAME_ROW)
    for name, value in row.items():
        game[name] = value
    return outcome_of(game)
