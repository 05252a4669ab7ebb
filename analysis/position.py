"""The value of every move in one position."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from plytune.engines.compiled_engine import new_engine
from plytune.engines.engine import Thought, value_text
from plytune.engines.errors import InputError
from plytune.engines.game import Game
from plytune.engines.interface import Position, is_drawn
from plytune.engines.searcher import MAX_DEPTH
from plytune.engines.solve import solve
from plytune.tuner.config.model import Config
from plytune.tuner.space import tidy
from plytune.tuner.weights.players import load_player

SOLVE_TIME_MS = 300_000
SOLVE_TABLE_MB = 256


@dataclass(frozen=True)
class Analysis:
    game: Game[Any]
    position: Position
    thought: Thought
    player: str | None  # whose weights; None if the position is solved

    def table(self) -> dict[str, Any]:
        table = asdict(self.thought)
        move, values = table.pop("move"), table.pop("values")
        return table | {
            "moves": {self.game.move_text(self.position, move): tidy(value) for move, value in values.items()},
            "best": None if move is None else self.game.move_text(self.position, move),
            "value": tidy(self.thought.value),
        }

    def text(self) -> str:
        thought, table, mover = self.thought, self.table(), self.game.sides[self.position.turn]
        lines = [self.game.diagram(self.position), "", self.game.position_text(self.position), ""]
        if thought.move is None:
            winner = self.game.sides[self.position.turn ^ (thought.value < 0)]
            return "\n".join([*lines, f"The game is over: {f'{winner} has won' if thought.value else 'a draw'}."])
        heading = (
            f"Values at depth {thought.depth}, with the weights of {self.player}" if self.player else "Final margins"
        )
        lines.append(f"{mover} to move. {heading}:")
        width = max(map(len, table["moves"]))
        lines += [f"  {move:<{width}}  {value_text(value)}" for move, value in table["moves"].items()]
        lines.append(f"Best: {table['best']}")
        lines.append(f"{thought.nodes} nodes, {thought.statistics}")
        return "\n".join(lines)


def analyse_position(config: Config, text: str | None, player_name: str, time_ms: float | None) -> Analysis:
    game, position = config.game, _position(config, text)
    player = load_player(player_name, config)
    if player.depth == 0:
        raise InputError("the player 'random' values no move. Choose start, tuned, a weights file or a run folder.")
    settings = player.search(replace(config.search, depth=MAX_DEPTH, time_ms=time_ms) if time_ms else config.search)
    thought = new_engine(game, player.weights, settings, config.plan.seed).think(position, every_move=True)
    if thought.move is not None and is_drawn(position):
        thought = replace(thought, move=None, value=0, values={})
    return Analysis(game, position, thought, player_name)


def solve_position(config: Config, text: str | None, time_ms: float | None) -> Analysis:
    position = _position(config, text)
    settings = replace(config.search, table_mb=max(config.search.table_mb, SOLVE_TABLE_MB))
    return Analysis(
        config.game, position, solve(config.game, position, settings, time_ms or SOLVE_TIME_MS), player=None
    )


def _position(config: Config, text: str | None) -> Position:
    position: Position = config.game.start() if text is None else config.game.parse_position(text)
    return position
