"""Playing whole games, a batch at a time, without leaving compiled code."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from plytune.engines.endings import FINISHED, UNFINISHED, ending_of, result_by_rules
from plytune.engines.interface import P, Position, is_drawn, legal_moves, play
from plytune.engines.kernels import combine, kernel
from plytune.engines.move_log import write_moves
from plytune.engines.openings import make_opening
from plytune.engines.root import choose_move
from plytune.engines.search import negamax, static_value
from plytune.engines.searcher import INFINITY, Searcher, new_game, position_key, remember


class Seat(NamedTuple):
    searcher: Searcher
    table: list[int]


class Officials(NamedTuple):
    scout: Seat  # finds level openings, and keeps the game's moves
    referee: Searcher
    tiebreak: Searcher
    max_plies: int
    opening_plies: int
    opening_margin: int


class GameRow(Protocol):
    """A game to be played, with room for its outcome. Results and views are for `player`."""

    player: int  # a row of the weights
    opponent: int
    swapped: int  # 1 if the opponent has the side that starts the game
    opening: int  # a seed
    seed: int

    opening_key: int
    ending: int
    result: int  # 1, 0 or -1 by the rules alone
    view: int  # the referee's, in thousandths
    tiebreak: int
    opening_plies: int
    plies: int  # the opening's included
    nodes: int
    fingerprint: int  # a hash of the moves
    log_end: int


@kernel
def play_game(start: P, first: Seat, second: Seat, line: list[int], cap: int, game: GameRow) -> P:
    """Play on from the opening's moves in `line`, adding to them. Returns the last position."""
    position = start
    game.plies = game.nodes = game.fingerprint = 0
    while True:
        game.ending = ending_of(first.searcher, position, cap - game.plies)
        if game.ending != UNFINISHED:
            return position
        if game.plies < game.opening_plies:
            move = line[game.plies]
        elif legal_moves(position, first.searcher.moves, 0) == 1:
            move = first.searcher.moves[0]
        else:
            mover = second if position.turn else first
            move = choose_move(mover.searcher, mover.table, position)
            game.nodes += mover.searcher.nodes
        remember(first.searcher, position)
        remember(second.searcher, position)
        position = play(position, move)
        line[game.plies] = move
        game.plies += 1
        game.fingerprint = combine(game.fingerprint, move)


@kernel
def referee_view(referee: Searcher, no_table: list[int], position: Position) -> int:
    """The referee's value for the player who starts the game, with pending captures played out if it may."""
    if is_drawn(position):  # a search would only say 0
        return static_value(referee, position)
    value = negamax(referee, no_table, position, 0, 0, 0, -INFINITY, INFINITY)
    return -value if position.turn else value


@kernel
def assess_game(officials: Officials, last: Position, game: GameRow) -> None:
    """Fill in the result and the referee's views of a game whose ending is known."""
    starter = -1 if game.swapped else 1  # turns a value for the side that starts into one for the player
    game.result = starter * result_by_rules(last, game.ending)
    game.view = starter * referee_view(officials.referee, officials.scout.table, last)
    game.tiebreak = 0 if game.ending == FINISHED else starter * static_value(officials.tiebreak, last)


@kernel
def play_games(
    start: Position,
    player: Seat,
    opponent: Seat,
    officials: Officials,
    weights: Sequence[list[int]],
    games: Sequence[GameRow],
    log: list[int],
) -> None:
    """Fill in each game's outcome. A cap of 0 gives just the openings' keys."""
    scout, no_table = officials.scout
    opened, opening_plies, log_end = start, 0, 0
    for index in range(len(games)):
        game = games[index]
        if index == 0 or game.opening != games[index - 1].opening:
            opened, opening_plies = make_opening(
                scout, no_table, start, officials.opening_plies, officials.opening_margin, game.opening
            )
        new_game(player.searcher, player.table, weights[game.player], combine(game.seed, 0))
        new_game(opponent.searcher, opponent.table, weights[game.opponent], combine(game.seed, 1))
        first, second = (opponent, player) if game.swapped else (player, opponent)
        game.opening_key, game.opening_plies = position_key(opened), opening_plies
        last = play_game(start, first, second, scout.line, officials.max_plies, game)
        assess_game(officials, last, game)
        game.log_end = log_end = write_moves(scout.line, game.plies, log, log_end)
