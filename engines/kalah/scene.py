"""Kalah in the browser."""

from typing import Any, ClassVar

from plytune.engines.game.history import GameHistory
from plytune.engines.game.scene import Json, Scene
from plytune.engines.kalah.rules import VARIANTS, Pits, seed_counts, seeds_in
from plytune.engines.kernels.interface import play
from plytune.engines.support.wording import counted


class KalahScene(Scene):
    title = "Kalah"
    sides = ("Player 1", "Player 2")
    units = "seeds"
    move_prefix = "pit "
    option_choices: ClassVar[dict[str, tuple[str, ...]]] = {"variant": VARIANTS}
    how_to_play = (
        "Choose a pit in your row. Its seeds are sown one by one, anticlockwise, into the pits and your own store. "
        "If the last lands in your store, you move again. If it lands in an empty pit of yours, it captures the seeds "
        "opposite. When a row is empty, each side stores its own seeds, and the fuller store wins."
    )

    def layout(self) -> Json:
        return {"pits": self.rules.start().pits}

    def pieces(self, position: Any) -> Json:
        return {str(place): seeds for place, seeds in enumerate(seed_counts(position))}

    def path(self, position: Any, move: int) -> list[str]:
        return [self.rules.move_text(position, move)]

    def touched(self, position: Any, move: int) -> list[str]:
        """The pits and stores that the move changes, in sowing order."""
        before, after = seed_counts(position), seed_counts(play(position, move))
        sown = int(self.rules.move_text(position, move))
        places = [*range(sown + 1, len(before)), *range(sown)]
        return [str(place) for place in places if before[place] != after[place]]

    def event(self, position: Any, move: int) -> str:
        landing = capture_pit(position, move)
        if not landing:
            return ""
        last, taken = landing
        pit = (1 - position.turn) * (position.pits + 1) + position.pits - 1 - last
        seeds = f"{counted(taken, 'seed')} from pit {pit}" if taken else "only that seed"
        return f"{self.sides[position.turn]}'s last seed fell into an empty pit, and captured {seeds}."

    def emptied(self, position: Any) -> dict[str, Any]:
        found = {}
        for side, row in ((position.turn, "own"), (1 - position.turn, "other")):
            for pit in range(position.pits):
                rest = getattr(position, row) & ~(255 << 8 * pit)
                if rest != getattr(position, row):
                    found[str(side * (position.pits + 1) + pit)] = position._replace(**{row: rest})
        return found

    def notice(self, history: GameHistory) -> str:
        again = history.moves and history.positions[-2].turn == history.present.turn
        return "The last seed reached the store, which earns another move." if again else ""

    def reason(self, history: GameHistory) -> str:
        counts = seed_counts(history.present)
        less, more = sorted((counts[history.present.pits], counts[-1]))
        return f"a row ran empty, and the stores hold {more} and {counted(less, 'seed')}"


def capture_pit(board: Pits, pit: int) -> tuple[int, int] | None:
    """If sowing this pit captures: where its last seed falls, and how many seeds it takes from the pit opposite."""
    seeds, circuit = seeds_in(board.own, pit), 2 * board.pits + 1
    last = (pit + seeds) % circuit
    if seeds > circuit or last >= board.pits or (last != pit and seeds_in(board.own, last)):
        return None
    taken = seeds_in(board.other, board.pits - 1 - last) + (pit + seeds >= circuit)  # it may have sown there on its way
    return (last, taken) if taken or board.empty_capture else None
