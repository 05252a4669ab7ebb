"""The compiled loop that plays batches of games from random openings: the stepwise loop's games, but faster."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from plytune.engines.kernels.hashing import combine
from plytune.engines.kernels.interface import (
    WHOLE_SHARE,
    P,
    Position,
    final_score,
    is_chance,
    is_drawn,
    legal_moves,
    play,
    player_count,
    seat_of,
)
from plytune.engines.kernels.marks import kernel, rule
from plytune.engines.kernels.move_log import NO_VALUE, write_moves, write_values
from plytune.engines.search.alphabeta import negamax, static_value
from plytune.engines.search.chance import random_move, roll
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

    opener: SearchState
    judge: Searcher
    tiebreak: Searcher
    max_plies: int
    opening_plies: int
    opening_margin: int
    exploring: int  # 1 in the games that a learner plays, whose logs have the search's values
    random_percent: int  # of the moves in such a game
    line: list[int]  # room for a game's moves
    values: list[int]  # and for what the search gave each position, for the player to move


class GameRow(Protocol):
    """A game to be played, with room for its outcome. Results and values are for `player`."""

    player: int  # the number of its row of weights
    opponent: int
    swapped: int  # the player's seat. The opponent has all the others
    opening: int  # a seed, which gives the dice too
    seed: int

    opening_key: int
    start_key: int
    ending: int
    result: int  # 1, 0 or -1 by the rules alone
    view: int  # the referee's value of the last position, in thousandths, or else the `final_score`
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
                opener.line[played] = random_move(position, opener.moves, 0, count, combine(attempt_seed, played))
                position = play(position, opener.line[played])
                count = legal_moves(position, opener.moves, 0)
                played += 1
            if count and position_key(position) & 1 == seed & 1:
                if is_chance(position):  # the dice will level it
                    return position, length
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
def play_game(start: P, player: SearchState, opponent: SearchState, referee: Referee, game: GameRow) -> P:
    """Play the opening that the opener has found, and on to the end. Returns the last position."""
    position, moves = start, player.searcher.moves
    game.plies = game.nodes = game.fingerprint = rolls = 0
    while True:
        game.ending = ending_of(player.searcher, position, referee.max_plies - game.plies)
        if game.ending != UNFINISHED:
            return position
        referee.values[game.plies] = NO_VALUE
        count = legal_moves(position, moves, 0)
        if game.plies < game.opening_plies:
            move = referee.opener.searcher.line[game.plies]
        elif is_chance(position):
            move = random_move(position, moves, 0, count, roll(game.opening, rolls))
            rolls += 1
        elif count == 1:
            move = moves[0]
        else:
            mover = player if seat_of(position) == game.swapped % player_count(position) else opponent
            move = find_best_move(mover.searcher, mover.table, position)
            game.nodes += mover.searcher.nodes
            referee.values[game.plies] = mover.searcher.value
            if referee.exploring and is_random_ply(game.seed, game.plies, referee.random_percent):
                legal_moves(position, moves, 0)
                move = moves[random_choice(game.seed, game.plies, count)]
        remember(player.searcher, position)
        remember(opponent.searcher, position)
        position = play(position, move)
        referee.line[game.plies] = move
        game.plies += 1
        game.fingerprint = combine(game.fingerprint, move)


@kernel
def score_for_seat(last: Position, seat: int) -> tuple[int, int]:
    """A seat's result and its `final_score`, in a game that is not for two. The result is beside an even share."""
    players = player_count(last)
    score = final_score(last, seat % players)
    lead = 0 if players == 1 else score - WHOLE_SHARE // players
    return (lead > 0) - (lead < 0), score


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
        game.opening_key, game.start_key, game.opening_plies = opening_key, start_key, opening_plies
        last = play_game(start, player, opponent, referee, game)
        if player_count(last) == 2:
            referee_value, tiebreak = referee_values(referee, last, game.ending)
            sign = -1 if game.swapped else 1  # turns a value for the side that starts into one for the player
            game.result = sign * result_by_rules(last, game.ending)
            game.view = sign * referee_value
            game.tiebreak = sign * tiebreak
        elif referee.max_plies:
            game.result, game.view = score_for_seat(last, game.swapped)
        log_end = log_moves(last, referee.line[: game.plies], log, log_end)
        if referee.exploring:
            log_end = write_values(referee.values, game.plies, log, log_end)
        game.log_end = log_end
