"""The compiled loop that plays batches of games from random openings: the stepwise loop's games, but faster."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from plytune.engines.kernels.hashing import combine
from plytune.engines.kernels.interface import P, Position, is_drawn, legal_moves, play
from plytune.engines.kernels.marks import kernel, rule
from plytune.engines.kernels.move_log import NO_VALUE, write_moves, write_values
from plytune.engines.search.alphabeta import negamax, static_value
from plytune.engines.search.endings import FINISHED, UNFINISHED, ending_of, result_by_rules
from plytune.engines.search.root import find_best_move
from plytune.engines.search.searcher import INFINITY, Searcher, new_game, position_key, remember

OPENER_DEPTH = 2  # of the search that tells whether an opening is level
TRIES_PER_LENGTH = 60


class SearchState(NamedTuple):
    """One side's search, with its transposition table."""

    searcher: Searcher
    table: list[int]


class Referee(NamedTuple):
    """The searches that find level openings and value unfinished games, and the limits of a game."""

    opener: SearchState  # also keeps the game's moves
    judge: Searcher
    tiebreak: Searcher
    max_plies: int
    opening_plies: int
    opening_margin: int
    exploring: int  # 1 in the games that a learner plays, whose logs have the search's values
    random_percent: int  # of the moves in such a game


class GameRow(Protocol):
    """A game to be played, with room for its outcome. Results and values are for `player`."""

    player: int  # the number of its row of weights
    opponent: int
    swapped: int  # 1 if the opponent has the side that starts the game
    opening: int  # a seed
    seed: int

    opening_key: int
    start_key: int
    ending: int
    result: int  # 1, 0 or -1 by the rules alone
    view: int  # the referee's value of the last position, in thousandths. Stored runs give the column this name
    tiebreak: int
    opening_plies: int
    plies: int  # including the opening
    nodes: int
    fingerprint: int  # a hash of the moves
    log_end: int


@rule
def identity(position: Position) -> int:
    """A number that is the same for equal positions, whichever moves led to them."""
    return position_key(position)


@rule
def log_moves(last: Position, moves: list[int], log: list[int], end: int) -> int:
    """Append the moves of the game that ended in this position to the log, and return the new end."""
    return write_moves(moves, len(moves), log, end)


@kernel
def make_opening(opener: Searcher, no_table: list[int], start: P, plies: int, margin: int, seed: int) -> tuple[P, int]:
    """A roughly level opening of random moves, as its position and length. The moves are left in `opener.line`.

    The position's hash has the parity of the seed, so even and odd seeds never give the same position. A game too
    small to have such a level opening gets a shorter one, down to the start position.
    """
    for length in range(plies, 0, -1):
        for attempt in range(TRIES_PER_LENGTH):
            attempt_seed = combine(seed, length * TRIES_PER_LENGTH + attempt)
            position = start
            played = 0
            count = legal_moves(position, opener.moves, 0)
            while count and played < length:
                opener.line[played] = opener.moves[combine(attempt_seed, played) % count]
                position = play(position, opener.line[played])
                count = legal_moves(position, opener.moves, 0)
                played += 1
            if count and position_key(position) & 1 == seed & 1:
                find_best_move(opener, no_table, position)
                if abs(opener.value) <= margin:
                    return position, length
    return start, 0


@kernel
def is_random_ply(seed: int, ply: int, percent: int) -> bool:
    """Whether an exploring game with this seed has a random move here, so that a learner meets new positions."""
    return combine(seed, 2 + ply) % 100 < percent  # 0 and 1 give the players' seeds


@kernel
def random_choice(seed: int, ply: int, count: int) -> int:
    return combine(seed, 2 + ply) // 100 % count


@kernel
def play_game(start: P, first: SearchState, second: SearchState, referee: Referee, game: GameRow) -> P:
    """Play on from the opening's moves in the opener's `line`, adding to them. Returns the last position.

    The judge's `line` gets the value that the search gave each position, for the player to move.
    """
    position = start
    line = referee.opener.searcher.line
    values = referee.judge.line
    game.plies = game.nodes = game.fingerprint = 0
    while True:
        game.ending = ending_of(first.searcher, position, referee.max_plies - game.plies)
        if game.ending != UNFINISHED:
            return position
        values[game.plies] = NO_VALUE
        if game.plies < game.opening_plies:
            move = line[game.plies]
        elif legal_moves(position, first.searcher.moves, 0) == 1:
            move = first.searcher.moves[0]
        else:
            mover = second if position.turn else first
            move = find_best_move(mover.searcher, mover.table, position)
            game.nodes += mover.searcher.nodes
            values[game.plies] = mover.searcher.value
            if referee.exploring and is_random_ply(game.seed, game.plies, referee.random_percent):
                count = legal_moves(position, first.searcher.moves, 0)
                move = first.searcher.moves[random_choice(game.seed, game.plies, count)]
        remember(first.searcher, position)
        remember(second.searcher, position)
        position = play(position, move)
        line[game.plies] = move
        game.plies += 1
        game.fingerprint = combine(game.fingerprint, move)


@kernel
def referee_values(referee: Referee, last: Position, ending: int) -> tuple[int, int]:
    """The referee's value and tie-break value of a game's last position, for the player who starts the game."""
    tiebreak = 0 if ending == FINISHED else static_value(referee.tiebreak, last)
    if is_drawn(last):  # a search would only say 0
        return static_value(referee.judge, last), tiebreak
    value = negamax(referee.judge, referee.opener.table, last, 0, 0, 0, -INFINITY, INFINITY)  # plays out captures
    return -value if last.turn else value, tiebreak


@kernel
def play_games(
    start: Position,
    player: SearchState,
    opponent: SearchState,
    referee: Referee,
    weights: Sequence[list[int]],
    games: Sequence[GameRow],
    log: list[int],
) -> None:
    """Play the games and fill in their outcomes. With `max_plies` 0, only the openings' keys are found."""
    opener, no_table = referee.opener
    opening_key = start_key = opening_plies = log_end = 0
    for index in range(len(games)):
        game = games[index]
        if index == 0 or game.opening != games[index - 1].opening:
            opened, opening_plies = make_opening(
                opener, no_table, start, referee.opening_plies, referee.opening_margin, game.opening
            )
            opening_key, start_key = position_key(opened), identity(opened)
        new_game(player.searcher, player.table, weights[game.player], combine(game.seed, 0))
        new_game(opponent.searcher, opponent.table, weights[game.opponent], combine(game.seed, 1))
        first, second = (opponent, player) if game.swapped else (player, opponent)
        game.opening_key, game.start_key, game.opening_plies = opening_key, start_key, opening_plies
        last = play_game(start, first, second, referee, game)
        referee_value, tiebreak = referee_values(referee, last, game.ending)
        sign = -1 if game.swapped else 1  # turns a value for the side that starts into one for the player
        game.result = sign * result_by_rules(last, game.ending)
        game.view = sign * referee_value
        game.tiebreak = sign * tiebreak
        log_end = log_moves(last, opener.line[: game.plies], log, log_end)
        if referee.exploring:
            log_end = write_values(referee.judge.line, game.plies, log, log_end)
        game.log_end = log_end
