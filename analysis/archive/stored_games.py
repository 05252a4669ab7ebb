"""One game of any folder, with all that a replay shows."""

from functools import lru_cache
from threading import Lock
from typing import Any, NamedTuple

from plytune.analysis.archive.folders import Archive, NotFound
from plytune.analysis.replay import Replay, read_replays
from plytune.engines.evaluation.terms import SCALE
from plytune.engines.game.game import Game
from plytune.engines.game.history import GameHistory, Variation
from plytune.engines.game.rules import Rules
from plytune.engines.game.transcript import GameLog
from plytune.engines.search.endings import CAP, DRAW_RULE, REPETITION
from plytune.engines.support.errors import InputError
from plytune.tuner.config.model import Settings
from plytune.tuner.play.explanation import judged_moves, term_values
from plytune.tuner.play.record import GameRecord
from plytune.tuner.store.folder import Folder
from plytune.tuner.support.games import JUDGED
from plytune.tuner.support.numbers import tidy

STRETCH = 500  # plies of a game that are shown at a time
CAUSES = {REPETITION: "A position arose for the third time", DRAW_RULE: "A draw rule ended the game"}

_following = Lock()


class ShownGame(NamedTuple):
    replay: Replay
    game: Game
    line: GameHistory  # at least to the end of the stretch
    plies: int  # of the whole game
    stretch: range  # the plies whose positions are shown
    referee: dict[str, Any] | None


def shown_game(archive: Archive, folder: Folder, number: int, ply: int = 0) -> ShownGame:
    """A game, as far as the stretch of it that has this ply."""
    with folder.reading() as store:
        settings, kind = store.settings(), store.job["kind"]
        if not store.game_count(number, number):
            raise NotFound(f"{folder.path.name} has no game {number:,}: it has {store.game_count():,}")
        (replay,) = read_replays(store, settings, number, number)
    game = archive.playable({"name": replay.game.name} | replay.game.options(), f"this {kind}")
    with archive.running(game):
        record, is_judged = replay.record, replay.record.ending in JUDGED
        plies = len(_followed(game.rules, record.log)[0].moves)
        first = max(min(ply, plies) - 1, 0) // STRETCH * STRETCH
        last = min(first + STRETCH, plies)
        line = _checked_line(game, record.log, number, plies if is_judged else last)
        referee = _referee_view(game, settings, line, record) if is_judged else None
    return ShownGame(replay, game, line, plies, range(first, last + 1), referee)


@lru_cache(maxsize=2)
def _followed(rules: Rules[Any], log: GameLog) -> tuple[Variation, GameHistory]:
    """A stored game's moves, and the game as far as they have been played out."""
    (stored,) = rules.own_variations([log])
    return stored, rules.new_history(stored.start)


def _checked_line(game: Game, log: GameLog, number: int, plies: int) -> GameHistory:
    """The game up to at least this ply. A long one is played out only as far as it is looked at."""
    with _following:
        stored, line = _followed(game.rules, log)
        for move in stored.moves[len(line.moves) : plies]:
            if move not in game.rules.moves(line.present):
                ply = len(line.moves) + 1
                raise InputError(f"the store is damaged: ply {ply} of game {number:,} is not a legal move")
            line.add(move)
    return line


def _referee_view(game: Game, settings: Settings, line: GameHistory, record: GameRecord) -> dict[str, Any]:
    """Why the referee was asked, the position that it judged, and what it counted there, for the side that starts."""
    ending = line.ending if line.over else CAP
    referee, judged = settings.referee, game.rules.new_history(line.present)
    for move in judged_moves(game, settings.random_arena.conditions, line.present) if ending != DRAW_RULE else ():
        judged.add(move)

    def counted(position: Any, weights: dict[str, float]) -> list[dict[str, Any]]:
        values = term_values(game, position, weights)
        return [
            {
                "name": term.name,
                "meaning": term.meaning,
                "weight": weights[term.name],
                "amount": tidy(values[term.name] / weights[term.name], 2),
                "value": tidy(values[term.name]),
            }
            for term in game.evaluation.terms
            if weights.get(term.name)
        ]

    return {
        "cause": CAUSES.get(ending, "The game reached its cap of plies"),
        "view": record.value("view") / SCALE,
        "margin": referee.margin,
        "tiebreak": record.value("tiebreak") / SCALE,
        "tiebreak_margin": referee.tiebreak_margin,
        "judged": judged,
        "counted": counted(judged.present, referee.weights),
        "tiebreak_counted": counted(line.present, referee.tiebreak_weights),
    }
