"""Any game of any folder, read back from its store. A user's own rules are never run for it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from plytune.engines.game.game import Game
from plytune.engines.support.errors import InputError, shorten
from plytune.tuner.config.model import Settings
from plytune.tuner.play.record import GameRecord
from plytune.tuner.store.folder import Folder
from plytune.tuner.store.records import player_names, read_round
from plytune.tuner.store.schema import Json, Round, RoundKind
from plytune.tuner.store.store import Store
from plytune.tuner.store.trials import game_of_round

MAX_REPLAYS = 100_000  # at a time


class Side(NamedTuple):
    """What one side played with."""

    weights: dict[str, float]
    tables: list[str]  # their names


class Replay(NamedTuple):
    game: Game
    record: GameRecord
    round: Round
    sides: list[Side]  # by seat
    explores: bool  # whether a few moves were chosen at random

    def transcript(self, boards: bool = False) -> str:
        tags = {"Exploring": "a few moves are random"} if self.explores else {}
        return self.record.transcript(self.game, tags, boards)

    def table(self) -> Json:
        record, (start, moves) = self.record, self.game.rules.logged_moves(self.record.log)
        table: Json = {
            "id": record.id,
            "kind": self.round.kind.value,
            "number": self.round.number,
            "names": record.names,
        }
        table |= {"weights": [side.weights for side in self.sides], "start": start, "moves": moves}
        if any(side.tables for side in self.sides):
            table["tables"] = [side.tables for side in self.sides]
        if any(record.move_infos):
            table["move_info"] = [info._asdict() if info else None for info in record.move_infos]
        if len(record.names) > 2:
            table["seat"] = record.seat  # whose share the result is
        return table | {"opening_plies": record.log.opening_plies, "result": record.result, "ending": record.ending}


@dataclass(frozen=True)
class Replays:
    games: list[Replay]
    boards: bool = False

    def table(self) -> Json:
        return {"games": [replay.table() for replay in self.games]}

    def text(self) -> str:
        return "\n".join(replay.transcript(self.boards) for replay in self.games)


def replay_games(folder: Folder, choices: Sequence[str], boards: bool = False) -> Replays:
    """Read the games that choices such as 7, 1-20, verdict and all name, each game once."""
    with folder.reading() as store:
        settings, ranges = store.settings(), [_chosen_range(store, choice) for choice in choices]
        if sum(last - first + 1 for first, last in ranges) > MAX_REPLAYS:
            raise InputError(f"that is more than the limit of {MAX_REPLAYS:,} games at a time. Name a smaller range.")
        by_id = {one.record.id: one for first, last in ranges for one in read_replays(store, settings, first, last)}
    return Replays(list(by_id.values()), boards)


def read_replays(store: Store, settings: Settings, first: int, last: int) -> list[Replay]:
    """Read the stored games with ids from `first` to `last`. Raises InputError if there is none."""
    _check_range(store, first, last)
    fixed = {player["name"]: player for contest in store.metadata("players", []) for player in contest}
    replays = []
    for round_ in store.rounds_between(first, last):
        sides = list(_sides(store, settings, round_, fixed))
        explores = round_.kind == RoundKind.GENERATION and settings.optimizer.learns
        game = game_of_round(settings, round_)
        for record in read_round(store, settings, round_, first, last):
            replays.append(Replay(game, record, round_, [sides[slot] for slot in record.slots], explores))
    if not replays:
        raise InputError(f"game {first} is not played yet")
    return replays


def _sides(store: Store, settings: Settings, round_: Round, fixed: dict[str, Json]) -> Iterator[Side]:
    """What each of a round's slots played with. `fixed` has the stored players whose weights are not tuned."""
    genes, trial = store.genes(round_), round_.summary if round_.kind == RoundKind.TRIAL else None
    for slot, name in enumerate(player_names(store, settings, round_)):
        is_tuned = slot < len(genes) if round_.kind == RoundKind.GENERATION else (slot, name) == (0, "result")
        if trial and slot == 0:
            yield Side(trial["weights"], list(trial.get("tables", ())))
        elif is_tuned and round_.kind != RoundKind.PAIRING:
            yield Side(settings.space.named(genes[slot]), list(settings.tables))
        elif name in fixed:
            yield Side(fixed[name]["weights"], list(fixed[name]["tables"]))
        elif name == "start":
            yield Side(settings.start_weights, [name for name, table in settings.tables.items() if table.start])
        else:
            yield Side({}, [])


def _chosen_range(store: Store, choice: str) -> tuple[int, int]:
    if choice.lower() == "all":
        return 1, store.last_game()
    if choice.lower() == "verdict":
        verdict = store.latest(RoundKind.VERDICT)
        if verdict is None:
            raise InputError(f"the {store.job['kind']} has no verdict yet")
        return verdict.first_game, verdict.last_game
    numbers = re.fullmatch("([0-9]{1,18})(?:-([0-9]{1,18}))?", choice)
    if not numbers:
        raise InputError(f"{shorten(choice, 40)!r} is not a game's number, a range such as 1-20, verdict or all")
    first, last = int(numbers[1]), int(numbers[2] or numbers[1])
    _check_range(store, first, last)
    return first, last


def _check_range(store: Store, first: int, last: int) -> None:
    kind, highest = store.job["kind"], store.last_game()
    if not highest:
        raise InputError(f"the {kind} has stored no game yet")
    if not 1 <= first <= last <= highest:
        chosen = first if first == last else f"{first}-{last}"
        raise InputError(f"the {kind} has no game {chosen}: its games are numbered from 1 to {highest}")
