"""Each game as its page draws it. The page knows no rule: it is told the pieces, and the clicks that make each move.

A spot is the name of anything that can be clicked.
"""

from abc import ABC, abstractmethod
from itertools import pairwise
from typing import Any, ClassVar

from plytune.engines.checkers import notation as checkers_notation
from plytune.engines.checkers import rules as checkers_rules
from plytune.engines.checkers.grid import SQUARE_BITS
from plytune.engines.endings import FINISHED, REPETITION
from plytune.engines.game import Game
from plytune.engines.interface import play
from plytune.engines.kalah.game import Kalah
from plytune.engines.line import Line
from plytune.engines.tridchess import board as tridchess_board
from plytune.engines.tridchess import geometry
from plytune.engines.tridchess import rules as tridchess_rules
from plytune.engines.tridchess.diagram import MOUNTED_PINS, letter_on
from plytune.engines.tridchess.notation import LETTERS, level_labels

Json = dict[str, Any]


class Scene(ABC):
    title: ClassVar[str]
    sides: ClassVar[tuple[str, str]]
    how_to_play: ClassVar[str]

    def __init__(self, game: Game[Any]) -> None:
        self.game = game

    @abstractmethod
    def layout(self) -> Json:
        """Where the spots lie."""

    @abstractmethod
    def pieces(self, position: Any) -> Json:
        """By spot."""

    @abstractmethod
    def path(self, position: Any, move: int) -> list[str]:
        """The spots to click, in order."""

    def touched(self, position: Any, move: int) -> list[str]:
        """The spots beside its path that a move changes."""
        return []

    @abstractmethod
    def notice(self, line: Line) -> str:
        """What the player to move should know, if anything."""

    @abstractmethod
    def reason(self, line: Line) -> str:
        """Why the game is over, if not by repetition."""

    def step(self, position: Any, move: int) -> Json:
        text = self.game.move_text(position, move)
        return {"text": text, "path": self.path(position, move), "touched": self.touched(position, move)}

    def frame(self, positions: list[Any], moves: list[int], ply: int) -> Json:
        last = self.step(positions[ply - 1], moves[ply - 1]) if ply else None
        text = self.game.position_text(positions[ply])
        return {"turn": positions[ply].turn, "pieces": self.pieces(positions[ply]), "last": last, "text": text}

    def record(self, positions: list[Any], moves: list[int]) -> Json:
        texts = map(self.game.move_text, positions, moves)
        return {
            "game": self.game.name,
            "sides": self.sides,
            "layout": self.layout(),
            "moves": [{"text": text, "side": position.turn} for text, position in zip(texts, positions, strict=False)],
        }

    def state(self, line: Line) -> Json:
        choices = [] if line.over else self.game.moves(line.present)
        return self.record(line.positions, line.moves) | {
            "frame": self.frame(line.positions, line.moves, len(line.moves)),
            "choices": [self.step(line.present, move) for move in choices],
            "notice": "" if line.over else self.notice(line),
            "outcome": {"winner": line.winner, "reason": self.ending_text(line)} if line.over else None,
        }

    def ending_text(self, line: Line) -> str:
        return "the same position arose for the third time" if line.ending == REPETITION else self.reason(line)


class CheckersScene(Scene):
    title = "Checkers"
    sides = ("Black", "Red")
    how_to_play = (
        "Men step diagonally forward, and kings either way. If you can jump an enemy you must, and you must go on "
        "jumping while you can. A man that reaches the far row is crowned. Whoever cannot move has lost."
    )
    PLACES: ClassVar = {checkers_notation.squares_in(bit)[0]: place for place, bit in SQUARE_BITS.items()}

    def layout(self) -> Json:
        return {str(square): place for square, place in self.PLACES.items()}

    def pieces(self, position: checkers_rules.Board) -> Json:
        return {
            str(square): {"side": side, "king": bool(position.kings & checkers_rules.squares(square))}
            for side, bits in enumerate((position.black, position.white))
            for square in checkers_notation.squares_in(bits)
        }

    def path(self, position: checkers_rules.Board, move: int) -> list[str]:
        return list(map(str, checkers_notation.path(move)))

    def touched(self, position: checkers_rules.Board, move: int) -> list[str]:
        """The captured pieces, hop by hop."""
        if not checkers_rules.captured_by(move):
            return []
        bits = map(checkers_rules.bit_index, checkers_notation.path(move))
        return [str(checkers_rules.square_number((one + other) // 2)) for one, other in pairwise(bits)]

    def notice(self, line: Line) -> str:
        moves = self.game.moves(line.present)
        if not checkers_rules.captured_by(moves[0]):
            return ""
        *others, last = sorted({checkers_notation.path(move)[0] for move in moves})
        jumpers = f"pieces on {', '.join(map(str, others))} and {last}" if others else f"piece on {last}"
        return f"A capture is compulsory, so only the {jumpers} may move."

    def reason(self, line: Line) -> str:
        if line.ending != FINISHED:
            return f"{checkers_rules.DRAW_PLIES // 2} moves each passed with no capture and no man's move"
        has_pieces = checkers_rules.sides(line.present)[0]
        return f"{self.sides[line.present.turn]} has no {'legal move' if has_pieces else 'piece left'}"


class KalahScene(Scene):
    game: Kalah
    title = "Kalah"
    sides = Kalah.sides
    how_to_play = (
        "Choose a pit in your row. Its seeds are sown one by one, anticlockwise, into the pits and your own store. "
        "If the last lands in your store, you move again. If it lands in an empty pit of yours, it captures the seeds "
        "opposite. When a row is empty, each side stores its own seeds, and the fuller store wins."
    )

    def layout(self) -> Json:
        return {"pits": self.game.pits}

    def pieces(self, position: Any) -> Json:
        return {str(place): seeds for place, seeds in enumerate(self.game.counts(position))}

    def path(self, position: Any, move: int) -> list[str]:
        return [self.game.move_text(position, move)]

    def touched(self, position: Any, move: int) -> list[str]:
        """In sowing order."""
        before, after = self.game.counts(position), self.game.counts(play(position, move))
        sown = int(self.game.move_text(position, move))
        places = [*range(sown + 1, len(before)), *range(sown)]
        return [str(place) for place in places if before[place] != after[place]]

    def notice(self, line: Line) -> str:
        again = line.moves and line.positions[-2].turn == line.present.turn
        return "The last seed reached the store, which earns another move." if again else ""

    def reason(self, line: Line) -> str:
        counts = self.game.counts(line.present)
        less, more = sorted((counts[self.game.pits], counts[-1]))
        return f"a row ran empty, and the stores hold {more} and {less} seeds"


class TriDChessScene(Scene):
    title = "Tri-D chess"
    sides = ("White", "Black")
    how_to_play = (
        "Seen from above this is chess on one flat grid, where several squares can lie over each other. A piece moves "
        "as in chess, and lands on any level of its target. A piece on any level blocks the way. Point at a square to "
        "see what overlaps it. Instead of a piece you may move a small attack board, by its label: your own if it is "
        "empty, or any that carries just one piece, and that piece yours."
    )

    def layout(self) -> Json:
        mounts = {str(number): level for level, numbers in MOUNTED_PINS.items() for number in numbers}
        levels = [
            {"name": name, "files": files, "ranks": list(ranks), "mount": mounts.get(name[2:], name)}
            for name, (files, ranks) in geometry.LEVELS.items()
        ]
        return {"files": geometry.FILES, "ranks": geometry.HEIGHT, "levels": levels}

    def pieces(self, position: tridchess_board.Board) -> Json:
        """A square has its piece's letter, and a pin the owner of its board."""
        letters = {name: letter_on(position, square) for square, name in geometry.SQUARE_NAMES.items()}
        owners = {pin: label[3:] for pin, label in level_labels(position).items()}
        return {spot: letter for spot, letter in (letters | owners).items() if letter not in (".", "")}

    def path(self, position: tridchess_board.Board, move: int) -> list[str]:
        origin, target, promotion, manner = tridchess_rules.unpack_move(move)
        if manner == tridchess_rules.BOARD_MOVE:
            spots = [geometry.PIN_NAMES[corner - geometry.WINGS] for corner in (origin, target)]
        else:
            spots = [geometry.SQUARE_NAMES[square] for square in (origin, target)]
        return [*spots, f"={LETTERS[promotion]}"] if promotion else spots

    def notice(self, line: Line) -> str:
        turn = line.present.turn
        return f"{self.sides[turn]} is in check." if tridchess_board.in_check(line.present, turn) else ""

    def reason(self, line: Line) -> str:
        if line.ending == FINISHED:
            return f"{self.sides[line.present.turn]} is {'stalemated' if line.winner is None else 'checkmated'}"
        if line.present.quiet_plies < tridchess_rules.DRAW_PLIES:
            return "only the kings remain"
        return f"{tridchess_rules.DRAW_PLIES // 2} moves each passed with no capture, pawn's move or promotion"


SCENES: dict[str, type[Scene]] = {"checkers": CheckersScene, "kalah": KalahScene, "tridchess": TriDChessScene}


def scene_of(game: Game[Any]) -> Scene:
    return SCENES[game.name](game)
