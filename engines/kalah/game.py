"""The built-in game of Kalah. A position is written as the seed counts in sowing order, then the player to move."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from plytune.engines.evaluation.evaluation import Evaluation
from plytune.engines.evaluation.search_weights import search_terms
from plytune.engines.evaluation.tables import Table
from plytune.engines.game.notation import Notation, partition_cells
from plytune.engines.game.rules import BuiltInRules, MatchDefaults, TableIndex
from plytune.engines.kalah.endgames import KalahEndgames
from plytune.engines.kalah.entrant import KalahProtocol
from plytune.engines.kalah.evaluation import TERMS
from plytune.engines.kalah.rules import MAX_PITS, MAX_SEEDS, VARIANTS, Pits, first_places, seed_counts, swept
from plytune.engines.kalah.scene import KalahScene
from plytune.engines.kalah.tables import TABLES
from plytune.engines.support.errors import InputError, check_range, shorten, unknown_name
from plytune.engines.support.wording import counted


class KalahView(NamedTuple):
    pits: tuple[list[int], list[int]]  # each player's row in sowing order, so that its store follows the last
    stores: tuple[int, int]
    turn: int  # 0 if player 1 is to move


class KalahNotation(Notation):
    """Kalah in a list of openings, where positions and moves are both just numbers."""

    def warning_about(self, position: Pits) -> str | None:
        seeds = sum(seed_counts(position))
        expected = sum(seed_counts(self.rules.start()))
        if seeds == expected:
            return None
        return f"it is read as a position with {counted(seeds, 'seed')}, though the game has {expected}"

    def without_labels(self, cells: list[str]) -> tuple[list[str], list[str]]:
        """The cells that hold moves, and the others. The numbers either share one cell or have a cell each."""
        cells = [part for cell in cells for part in re.split(",(?= *+[^ ,0-9])", cell)]
        numeric = [bool(re.match("[0-9]", cell.strip())) for cell in cells]
        whole = next((cell for cell in cells if re.match(r"\s*+[0-9]++[ ,]++[0-9]", cell)), None)
        return partition_cells(cells, [cell is whole for cell in cells] if whole else numeric)


@dataclass(frozen=True)
class Kalah(BuiltInRules[Pits]):
    pits: int = 6
    """The pits in a row, from 1 to 6."""
    seeds: int = 4
    """The seeds in a pit, up to 255 on the whole board."""
    variant: str = "standard"
    """With `empty_capture`, a last seed is stored even if the opposite pit is empty."""

    name = "kalah"
    sides = ("Player 1", "Player 2")
    evaluation = Evaluation(
        name, TERMS, TABLES, search_terms("more_tactics", probcut_margin=40, futility_margin=120), Path(__file__).parent
    )
    solvable = True
    defaults = MatchDefaults(
        depth=4,
        max_plies=250,
        opening_plies=7,
        opening_margin=200,
        referee_weights={"store": 100},
        referee_margin=100,
        tiebreak_weights={"pit_3": 100, "pit_4": 100},
        tiebreak_margin=100,
        selective=True,
        study_depth=8,
    )

    def __post_init__(self) -> None:
        for option in ("pits", "seeds"):
            value = getattr(self, option)
            if type(value) is not int:
                raise InputError(f"game.{option} is {value!r}, but must be a whole number")
        check_range("game.pits", self.pits, 1, MAX_PITS)
        check_range("game.seeds", self.seeds, 1, MAX_SEEDS // (2 * self.pits))
        if self.variant not in VARIANTS:
            raise unknown_name("game.variant", str(self.variant), VARIANTS)

    def start(self) -> Pits:
        return self._position(([self.seeds] * self.pits + [0]) * 2, turn=0)

    def parse_position(self, text: str) -> Pits:
        words = text.replace(",", " ").split()
        places = 2 * self.pits + 2
        if len(words) != places + 1:
            problem = (
                f"expected {counted(places + 1, 'number')} for {self.pits} pits a side (game.pits), not {len(words)}: "
                f"each row and its store, then the player to move, as in {self.position_text(self.start())!r}"
            )
        elif bad := [word for word in words if not re.fullmatch("[0-9]{1,4}", word)]:
            problem = f"{shorten(bad[0], 20)!r} is not a count of seeds"
        elif words[-1] not in ("1", "2"):
            problem = f"the player to move is {words[-1]}, but must be 1 or 2"
        else:
            *counts, player = map(int, words)
            if 1 <= sum(counts) <= MAX_SEEDS:
                return self._position(counts, turn=player - 1)
            problem = f"it has {counted(sum(counts), 'seed')}, but must have from 1 to {MAX_SEEDS}"
        raise InputError(f"Kalah position {shorten(text)!r}: {problem}")

    def position_text(self, position: Pits) -> str:
        return " ".join(map(str, [*seed_counts(position), position.turn + 1]))

    def move_text(self, position: Pits, move: int) -> str:
        return str(move + position.turn * (self.pits + 1))

    def diagram(self, position: Pits) -> str:
        """The board as text, with player 1's row at the bottom, sown left to right, and the pits' numbers outside."""
        counts = seed_counts(position)
        bottom, top = range(self.pits), range(2 * self.pits, self.pits, -1)

        def numbers(places: range) -> str:
            return " " * 6 + "".join(f"{place:4} " for place in places).rstrip()

        def row(places: range) -> str:
            return " " * 6 + "".join(f"({counts[place]:3})" for place in places)

        stores = f"[{counts[-1]:3}] {' ' * 5 * self.pits} [{counts[self.pits]:3}]"
        return "\n".join([numbers(top), row(top) + "  Player 2", stores, row(bottom) + "  Player 1", numbers(bottom)])

    def view(self, position: Pits) -> KalahView:
        counts, pits = seed_counts(position), self.pits
        return KalahView((counts[:pits], counts[pits + 1 : -1]), (counts[pits], counts[-1]), position.turn)

    def notation(self) -> KalahNotation:
        return KalahNotation(self)

    def table_indexes(self, table: Table) -> list[TableIndex]:
        row = range(self.pits - MAX_PITS + 1, self.pits + 1)  # a short row begins with pits that are not there
        pits = [f"{whose} {pit}" if pit > 0 else "no pit" for whose in ("own", "their") for pit in row]
        pairs = [f"{pit}, {earlier}" for number, pit in enumerate(pits) for earlier in pits[:number]]
        return {
            "pits": [TableIndex("pit, in sowing order", pits), TableIndex("seeds in the pit")],
            "pit_pairs": [
                TableIndex("pair of pits", pairs),
                TableIndex("seeds in the first pit"),
                TableIndex("seeds in the second pit"),
            ],
        }.get(table.name, [])

    def scene(self) -> KalahScene:
        return KalahScene(self)

    def endgame_tables(self) -> KalahEndgames:
        return KalahEndgames(self.start())

    def protocol(self) -> KalahProtocol:
        return KalahProtocol(self)

    def _position(self, counts: list[int], turn: int) -> Pits:
        sides = [int.from_bytes(bytes(side), "little") for side in (counts[: self.pits + 1], counts[self.pits + 1 :])]
        if not all(first_places(side, self.pits) for side in sides):
            sides = [swept(side, self.pits) for side in sides]
        return Pits(sides[turn], sides[1 - turn], turn, self.pits, int(self.variant == "empty_capture"))
