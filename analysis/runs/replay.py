"""Any game of a run, read back from its store. A user's own rules are never run for it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

from plytune.engines.game.game import Game
from plytune.engines.game.transcript import GameLog
from plytune.engines.support.errors import InputError, shorten
from plytune.tuner.config.model import Settings
from plytune.tuner.config.opponents import opponent_terms
from plytune.tuner.play.record import GameRecord
from plytune.tuner.store.folder import RunFolder
from plytune.tuner.store.reader import RunReader
from plytune.tuner.support.schedule import Stream

MAX_REPLAYS = 100_000  # at a time
SELF_PLAY_NAMES = ("learner (first)", "learner (second)")


@dataclass(frozen=True)
class Replay:
    game: Game
    row: Mapping[Any, Any]  # of the reader's games
    record: GameRecord  # without its moves, which are in the log
    weights: tuple[dict[str, float], ...]  # in the order of `record.names`
    log: GameLog
    tables: tuple[list[str], ...]  # the names of those that each side had beside its weights
    explores: bool  # whether a few moves were chosen at random

    def transcript(self, boards: bool = False) -> str:
        tags = self.record.tags(self.game, self.row["id"], f"{self.row['kind']} {self.row['number']}")
        if self.explores:
            tags = {**tags, "Exploring": "a few moves are random"}
        return self.game.rules.logged_transcript(self.log, tags, boards)

    def table(self) -> dict[str, object]:
        record, (start, moves) = self.record, self.game.rules.logged_moves(self.log)
        table = {key: self.row[key] for key in ("id", "kind", "number")}
        table |= {"names": record.names, "weights": self.weights, "start": start, "moves": moves}
        table |= {"tables": self.tables} if any(self.tables) else {}
        return table | {"opening_plies": record.opening_plies, "result": record.result, "ending": record.ending}


@dataclass(frozen=True)
class Replays:
    games: list[Replay]
    boards: bool = False

    def table(self) -> dict[str, object]:
        return {"games": [game.table() for game in self.games]}

    def text(self) -> str:
        return "\n".join(game.transcript(self.boards) for game in self.games)


def replay_games(folder: RunFolder, choices: Sequence[str], boards: bool = False) -> Replays:
    """Read the games that choices such as 7, 1-20, verdict and all name, each game once."""
    with RunReader(folder) as reader:
        ranges = [_chosen_range(reader, choice) for choice in choices]
        if sum(high - low + 1 for low, high in ranges) > MAX_REPLAYS:
            raise InputError(f"that is more than the limit of {MAX_REPLAYS:,} games at a time. Name a smaller range.")
        by_id = {game.row["id"]: game for low, high in ranges for game in read_replays(reader, low, high)}
    return Replays(list(by_id.values()), boards)


def read_replays(reader: RunReader, first: int, last: int) -> list[Replay]:
    """Read the stored games with ids from `first` to `last`. Raise InputError if there is none."""
    if not 1 <= first <= last <= reader.last_game():
        raise _missing(first if first == last else f"{first}-{last}", reader.last_game())
    config, replays = reader.state.config, []
    for round_id, games in reader.games_between(first, last).groupby("round"):
        kind, candidates = games["kind"].iloc[0], reader.round_candidates(cast(int, round_id))
        entries = list(zip(candidates["origin"], candidates["genes"], strict=True))
        is_candidate = [kind == "generation" and genes is not None for _, genes in entries]
        names = [f"candidate {slot} ({it})" if is_candidate[slot] else it for slot, (it, _) in enumerate(entries)]
        weights = [{} if genes is None else config.space.named(genes) for _, genes in entries]
        if kind == "opponent":  # whose genes are not all that it is
            weights[1] = {}
        if kind == "verdict":  # its opponent may differ in weights that the run froze, which are not among the genes
            weights[1] = opponent_terms(config, reader.folder)
        tables = [_table_names(config, origin) for origin in candidates["origin"]]
        explores = kind == "generation" and config.optimizer.learns
        for row in games.to_dict("records"):
            one, other = row["first"], row["second"]
            sides = (names[one], names[other]) if one != other else SELF_PLAY_NAMES
            record = GameRecord(sides, (), row["opening_plies"], row["winner"], row["outcome"])
            log = GameLog(row["moves"], bool(config.match.book), row["opening_plies"])
            own_weights, own_tables = (weights[one], weights[other]), (tables[one], tables[other])
            replays.append(Replay(config.game, row, record, own_weights, log, own_tables, explores))
    if not replays:
        raise InputError(f"game {first} is not played yet")
    return replays


def _table_names(config: Settings, origin: str) -> list[str]:
    if origin == "tuned":
        return []
    return [name for name, table in config.tables.items() if table.start or origin != "start"]


def _chosen_range(reader: RunReader, choice: str) -> tuple[int, int]:
    if choice.lower() == "all":
        return 1, reader.last_game()
    if choice.lower() == "verdict":
        if (verdict := reader.latest(Stream.VERDICT)) is None:
            raise InputError("the run has no verdict yet")
        return verdict.first_game, verdict.first_game + verdict.games - 1
    if not (numbers := re.fullmatch("([0-9]{1,18})(?:-([0-9]{1,18}))?", choice)):
        raise InputError(f"{shorten(choice, 40)!r} is not a game's number, a range such as 1-20, verdict or all")
    if not 1 <= (low := int(numbers[1])) <= (high := int(numbers[2] or low)) <= reader.last_game():
        raise _missing(choice, reader.last_game())
    return low, high


def _missing(choice: object, last: int) -> InputError:
    if not last:
        return InputError("the run has played no game yet")
    return InputError(f"the run has no game {choice}: its games are numbered from 1 to {last}")
